# Programs that tests run.
add_executable(write-spirv write_spirv.cpp)
target_link_libraries(write-spirv PRIVATE lanewise_common llvm_headers LLVM translator)
set_target_properties(write-spirv PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
