set(assembly ${CMAKE_CURRENT_SOURCE_DIR}/multiply.spvasm)
add_custom_command(OUTPUT multiply.spv DEPENDS ${assembly} VERBATIM
                   COMMAND ${LANEWISE_SPIRV_AS} --target-env spv1.6 ${assembly} -o multiply.spv)
configure_file(operations.cl operations.cl COPYONLY)

add_executable(language_model language_model.cpp multiply.spv)
target_link_libraries(language_model PRIVATE bench_support)
set_target_properties(language_model PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors
                XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
add_test(NAME examples/language_model COMMAND language_model ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(examples/language_model PROPERTIES ENVIRONMENT "${environment}"
                     FAIL_REGULAR_EXPRESSION "128 tokens, promoted")
add_test(NAME examples/language_model/fallback COMMAND language_model ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(examples/language_model/fallback PROPERTIES
                     ENVIRONMENT "${environment};LANEWISE_DISABLE=SPV_KHR_cooperative_matrix"
                     FAIL_REGULAR_EXPRESSION "tokens, cooperative")
