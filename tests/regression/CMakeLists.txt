# Each .cpp file here is a GoogleTest program that reaches the driver through the ICD loader.
# A .cmake file of the same name, if there is one, adds to its target and its tests.

# add_regression_test(<name> <target> [VARIABLE=value...])
function(add_regression_test name target)
  add_test(NAME regression/${name} COMMAND ${target})
  set(environment OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors
                  XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache LANEWISE_CHECK=compiler ${ARGN})
  set_tests_properties(regression/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB additions CONFIGURE_DEPENDS *.cmake)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  target_precompile_headers(test_${name} REUSE_FROM test_support)
  set_target_properties(test_${name} PROPERTIES
    POSITION_INDEPENDENT_CODE OFF RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_regression_test(${name} test_${name})
endforeach()
foreach(addition ${additions})
  include(${addition})
endforeach()
