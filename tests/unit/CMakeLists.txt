# Tests of parts of the driver, without the ICD loader.

function(add_unit_test name)
  add_executable(unit_${name} ${ARGN})
  target_link_libraries(unit_${name} PRIVATE test_support)
  set_target_properties(unit_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit/${name} COMMAND unit_${name} --gtest_filter=-Slow.*)
endfunction()

add_unit_test(abi abi.cpp)
target_link_libraries(unit_abi PRIVATE lanewise_abi)

add_unit_test(variants variants.cpp contest.cpp)
target_link_libraries(unit_variants PRIVATE lanewise_jit)

add_unit_test(helpers helpers.cpp)
target_link_libraries(unit_helpers PRIVATE lanewise_jit)
set_source_files_properties(helpers.cpp PROPERTIES COMPILE_OPTIONS -O2)
add_test(NAME unit/helpers/exhaustive COMMAND unit_helpers --gtest_filter=Slow.*)
set_tests_properties(unit/helpers/exhaustive PROPERTIES LABELS slow TIMEOUT 3600)

# The feature table and the SPIR-V gate, as they are built with a translator that lacks bfloat16.
block()
  file(READ ${LANEWISE_TRANSLATOR_TABLE} table)
  string(REPLACE "EXT(SPV_KHR_bfloat16)" "// EXT(SPV_KHR_bfloat16)" table "${table}")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/old_translator)
  file(CONFIGURE OUTPUT ${folder}/LLVMSPIRVExtensions.inc CONTENT "${table}")
  set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
  read_translator_table(${folder}/LLVMSPIRVExtensions.inc LANEWISE_TRANSLATOR_EXTENSIONS)
  configure_file(${PROJECT_SOURCE_DIR}/config.h.in ${folder}/config.h)
  add_unit_test(old_translator old_translator.cpp ${PROJECT_SOURCE_DIR}/lib/abi/features.cpp)
  target_include_directories(unit_old_translator BEFORE PRIVATE ${folder})
  target_link_libraries(unit_old_translator PRIVATE lanewise_compiler)
endblock()

# `cmake --build build --target fuzz_parsers` needs Clang and its sanitizer libraries.
set(lib ${PROJECT_SOURCE_DIR}/lib)
add_unit_test(parsers parsers.cpp fuzz_parsers.cpp ${lib}/CL/jit/printf_format.cpp)
target_link_libraries(unit_parsers PRIVATE lanewise_compiler)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  file(GLOB spirv_sources CONFIGURE_DEPENDS ${lib}/compiler/spirv/*.cpp)
  add_executable(fuzz_parsers EXCLUDE_FROM_ALL fuzz_parsers.cpp ${lib}/CL/jit/printf_format.cpp
    ${lib}/abi/program_binary.cpp ${lib}/abi/spirv_module.cpp
    ${lib}/compiler/frontend/build_options.cpp ${lib}/compiler/frontend/simplify_spirv.cpp
    ${spirv_sources}
    ${lib}/compiler/matrix/rewrite_spirv.cpp ${lib}/compiler/matrix/matrix_facts.cpp
    ${lib}/compiler/matrix/operations.cpp)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_parsers PRIVATE -O1 ${sanitizers})
  target_link_libraries(fuzz_parsers PRIVATE lanewise_abi llvm_headers LLVM ${sanitizers})
  set_target_properties(fuzz_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

add_unit_test(exec exec.cpp $<FILTER:$<TARGET_OBJECTS:lanewise_driver>,INCLUDE,/CL/.*/exec/>)
target_link_libraries(unit_exec PRIVATE lanewise_abi)

# The whole driver is part of this program, which therefore looks for the worker in ../bin.
add_unit_test(operations operations.cpp $<TARGET_OBJECTS:lanewise_driver>)
target_link_libraries(unit_operations PRIVATE lanewise_jit)
set_target_properties(unit_operations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(unit_operations lanewise_driver)
set_tests_properties(unit/operations PROPERTIES
  ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache;LANEWISE_CHECK=bounds")
