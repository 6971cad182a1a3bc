# What every target of ours has in common.

# The build tree has the layout of an installation, so the driver finds its worker the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_library(lanewise_common INTERFACE)
target_include_directories(lanewise_common INTERFACE
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/generated)
target_compile_options(lanewise_common INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
# GCC 12 gives these falsely for std::string and std::optional.
target_compile_options(lanewise_common INTERFACE
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
target_link_libraries(lanewise_common INTERFACE khronos_headers)
