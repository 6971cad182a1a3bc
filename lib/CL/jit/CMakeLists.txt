file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_jit STATIC ${sources})
# ORC comes from the static libraries: the export map then hides it from any other LLVM in the host.
target_link_libraries(lanewise_jit
  PUBLIC lanewise_abi
  PRIVATE llvm_headers LLVMOrcDebugging LLVMOrcJIT LLVMJITLink Threads::Threads ${CMAKE_DL_LIBS})
