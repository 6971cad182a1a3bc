find_package(GTest REQUIRED)
find_program(LANEWISE_SPIRV_VAL spirv-val HINTS ${LANEWISE_DEPS}/khronos/bin REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC lanewise_common GTest::gtest_main ${LANEWISE_ICD_LOADER})
target_compile_definitions(test_support PUBLIC
  LANEWISE_TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
  LANEWISE_BUILD_DIR="${PROJECT_BINARY_DIR}"
  LANEWISE_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}"
  LANEWISE_SPIRV_AS="${LANEWISE_SPIRV_AS}"
  LANEWISE_SPIRV_VAL="${LANEWISE_SPIRV_VAL}")
# Tests spend their time in the driver, and compile several times faster without optimisation.
target_compile_options(test_support PUBLIC -O0)
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_precompile_headers(test_support PRIVATE <gtest/gtest.h> <CL/cl_ext.h> <random> <span>)

add_subdirectory(tools)
add_subdirectory(regression)
add_subdirectory(passes)
add_subdirectory(unit)
add_subdirectory(clients)
add_subdirectory(system)
