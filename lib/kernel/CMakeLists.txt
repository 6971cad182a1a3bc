# Compiles the built-in library to one bitcode module and embeds it.

foreach(tool clang llvm-link opt)
  find_program(LANEWISE_TOOL_${tool} ${tool} HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
endforeach()

set(modules)
# compile_opencl(<source> <name> [flag...])
function(compile_opencl source name)
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${LANEWISE_TOOL_clang} --target=spir64 -cl-std=CL3.0 -Wall -Wextra -Werror
            -O2 -Xclang -disable-llvm-passes -ffp-contract=off -fno-strict-aliasing
            -cl-fp32-correctly-rounded-divide-sqrt -I${PROJECT_SOURCE_DIR}/lib ${ARGN}
            -MD -MF ${name}.d -emit-llvm -c ${source} -o ${name}.bc
    DEPENDS ${source} DEPFILE ${name}.d VERBATIM)
  set(modules ${modules} ${name}.bc PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cl)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  compile_opencl(${source} ${name})
endforeach()

# The math functions are written once, for a type `real`. They define the standard names, so they
# are compiled without the standard declarations.
file(GLOB sources CONFIGURE_DEPENDS math/*.cl)
set(flags -cl-no-stdinc -fno-convergent-functions)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  compile_opencl(${source} ${name}_float ${flags} -DREAL_BITS=32 -cl-single-precision-constant)
  compile_opencl(${source} ${name}_double ${flags} -DREAL_BITS=64)
endforeach()

# The thresholds turn conditional expressions into selects. Work-items are the SIMD lanes, so the
# code for one of them is not to be vectorised.
add_custom_command(OUTPUT builtins.bc
  COMMAND ${LANEWISE_TOOL_llvm-link} ${modules} -o linked.bc
  COMMAND ${LANEWISE_TOOL_opt} -passes=default<O2>,strip-dead-prototypes
          -two-entry-phi-node-folding-threshold=16 -phi-node-folding-threshold=8
          -vectorize-loops=false -vectorize-slp=false -disable-vector-combine
          linked.bc -o builtins.bc
  DEPENDS ${modules} VERBATIM)

add_library(lanewise_builtins STATIC bitcode.cpp)
target_link_libraries(lanewise_builtins PRIVATE lanewise_common)
add_custom_command(OUTPUT builtins.inc
  COMMAND ${CMAKE_COMMAND} -DINPUT=builtins.bc -DOUTPUT=builtins.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/StringLiteral.cmake
  DEPENDS builtins.bc StringLiteral.cmake VERBATIM)
target_sources(lanewise_builtins PRIVATE builtins.inc)
target_include_directories(lanewise_builtins PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
