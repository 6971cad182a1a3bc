file(GLOB sources CONFIGURE_DEPENDS api/*.cpp core/*.cpp exec/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu_[^/]*$")
list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/exec/cpu_${CMAKE_SYSTEM_PROCESSOR}.cpp)

# add_driver(<target> <library name> <vendors folder>)
function(add_driver target name vendors)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(${target} SHARED ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINK_DEPENDS ${exports})
  target_link_libraries(${target} PRIVATE lanewise_jit lanewise_abi Threads::Threads)
  # The loader exports the same names, so the driver's own calls must bind within it. Its threads
  # outlive dlclose(), so its code has to as well.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports}
    LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${vendors}/lanewise.icd
       CONTENT "$<TARGET_FILE:${target}>\n")
endfunction()

add_driver(lanewise_driver lanewise vendors)

# Instrumented copies of the driver, for tests/regression/load.cmake. They use the ordinary worker
# and ORC code, and are compiled in two pieces, which takes a fraction of the time.
if(BUILD_TESTING)
  file(GLOB jit_sources CONFIGURE_DEPENDS jit/*.cpp)
  list(FILTER jit_sources EXCLUDE REGEX "/code_(library|memory).cpp$")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP runtime)
  set_source_files_properties(${jit_sources} PROPERTIES UNITY_GROUP jit)
  # Clang's check of indirect calls reads a marker that generated kernels don't have.
  set(asan_flags -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all
                 $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
  set(tsan_flags -fsanitize=thread)
  foreach(tool asan tsan)
    add_driver(lanewise_${tool} lanewise-${tool} vendors-${tool})
    target_sources(lanewise_${tool} PRIVATE ${jit_sources})
    target_link_libraries(lanewise_${tool} PRIVATE llvm_headers)
    set_target_properties(lanewise_${tool} PROPERTIES
      UNITY_BUILD ON UNITY_BUILD_MODE GROUP EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(lanewise_${tool} PRIVATE ${${tool}_flags} -O0 -g1)
    target_link_options(lanewise_${tool} PUBLIC ${${tool}_flags})
  endforeach()
endif()
