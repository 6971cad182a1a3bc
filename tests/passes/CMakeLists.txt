# Each .ll file here shows a pass before and after. lit runs them, and FileCheck checks the output.
add_executable(lanewise-opt lanewise_opt.cpp)
target_link_libraries(lanewise-opt PRIVATE lanewise_compiler)
set_target_properties(lanewise-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_program(LANEWISE_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
add_test(NAME passes
  COMMAND ${LANEWISE_LIT} --succinct --verbose --no-progress-bar ${CMAKE_CURRENT_SOURCE_DIR}
          --param build=${CMAKE_CURRENT_BINARY_DIR} --param llvm=${LLVM_TOOLS_BINARY_DIR})
