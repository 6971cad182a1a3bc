# Each example is an ordinary OpenCL program, linked to the ICD loader alone, that checks its result.

# add_example(<name>): builds <name>.cpp, and assembles <name>.spvasm into its one argument.
function(add_example name)
  set(module ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  set(assembly ${CMAKE_CURRENT_SOURCE_DIR}/${name}.spvasm)
  add_custom_command(OUTPUT ${module} DEPENDS ${assembly} VERBATIM
                     COMMAND ${LANEWISE_SPIRV_AS} --target-env spv1.4 ${assembly} -o ${module})
  add_executable(${name} ${name}.cpp ${module})
  target_link_libraries(${name} PRIVATE lanewise_common ${LANEWISE_ICD_LOADER})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME examples/${name} COMMAND ${name} ${module})
  set_tests_properties(examples/${name} PROPERTIES ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
endfunction()

add_example(bfloat16_axpy)
add_subdirectory(language_model)
add_subdirectory(lora)
