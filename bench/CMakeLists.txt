# The programs that the comparisons in this folder drive.
add_library(bench_support STATIC ${PROJECT_SOURCE_DIR}/tests/support/opencl.cpp)
target_include_directories(bench_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_support PUBLIC lanewise_common ${LANEWISE_ICD_LOADER})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE bench_support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_compile_options(machine_limits PRIVATE -O3 -march=native -ffp-contract=fast)
