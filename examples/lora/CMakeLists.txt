add_executable(lora lora.cpp)
target_link_libraries(lora PRIVATE bench_support)
set_target_properties(lora PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# It multiplies with that example's kernels.
add_dependencies(lora language_model)

add_test(NAME examples/lora
         COMMAND lora $<TARGET_FILE_DIR:language_model> ${CMAKE_CURRENT_SOURCE_DIR}/lora.cl)
set_tests_properties(examples/lora PROPERTIES ENVIRONMENT
  "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
