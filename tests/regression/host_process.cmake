target_compile_definitions(test_host_process PRIVATE LANEWISE_SHARED_LLVM="$<TARGET_FILE:LLVM>")
target_link_libraries(test_host_process PRIVATE ${CMAKE_DL_LIBS})
