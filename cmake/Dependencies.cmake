# Finds everything but the SPIR-V translator. Nothing is downloaded here: see scripts/setup.

set(LANEWISE_DEPS "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "The folder that scripts/setup filled")

# Look again when scripts/setup has added to it.
if(EXISTS ${LANEWISE_DEPS})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${LANEWISE_DEPS})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(LANEWISE_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

find_path(LANEWISE_OPENCL_HEADERS CL/cl_icd.h HINTS ${LANEWISE_DEPS}/khronos/include REQUIRED)
file(STRINGS ${LANEWISE_OPENCL_HEADERS}/CL/cl_ext.h spirv_queries REGEX "define cl_khr_spirv_queries")
if(NOT spirv_queries)
  message(FATAL_ERROR "The OpenCL headers in ${LANEWISE_OPENCL_HEADERS} lack cl_khr_spirv_queries. "
                      "Install OpenCL-Headers 2025.06.13 or later, or run scripts/setup.")
endif()
find_path(LANEWISE_SPIRV_HEADERS spirv/unified1/spirv.hpp11
          HINTS ${LANEWISE_DEPS}/khronos/include REQUIRED)
add_library(khronos_headers INTERFACE)
target_include_directories(khronos_headers SYSTEM INTERFACE
                           ${LANEWISE_OPENCL_HEADERS} ${LANEWISE_SPIRV_HEADERS})
target_compile_definitions(khronos_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  target_compile_definitions(khronos_headers INTERFACE CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

find_library(LANEWISE_ICD_LOADER OpenCL REQUIRED)
find_program(LANEWISE_SPIRV_AS spirv-as HINTS ${LANEWISE_DEPS}/khronos/bin REQUIRED)
