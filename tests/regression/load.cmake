# The runtime's tests once more, against the instrumented drivers. Those left out measure the heap
# or limit it, which a sanitizer has replaced, or fork a threaded process, which TSan refuses.
set(runtime_tests api_objects api_events api_memory api_kernels host_process load)
list(TRANSFORM runtime_tests REPLACE ".+" "$<TARGET_OBJECTS:test_\\0>" OUTPUT_VARIABLE objects)
set(left_out "FlatMemory.*:LargeSizes.Ranges*:SharedMachine.*Memory*:Host.MayWaitOnASmallStack")
string(APPEND left_out ":Host.MayFork:*EachProcessMask:Trace.*")

foreach(tool asan tsan)
  add_executable(test_runtime_${tool} ${objects})
  target_link_libraries(test_runtime_${tool} PRIVATE test_support ${CMAKE_DL_LIBS})
  target_link_options(test_runtime_${tool} PRIVATE
    $<TARGET_PROPERTY:lanewise_${tool},INTERFACE_LINK_OPTIONS>)
  set_target_properties(test_runtime_${tool} PROPERTIES
    LINKER_LANGUAGE CXX POSITION_INDEPENDENT_CODE OFF RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_runtime_${tool} lanewise_${tool})
  add_regression_test(runtime_${tool} test_runtime_${tool}
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors-${tool} GTEST_FILTER=-${left_out}
    LANEWISE_THREADS=4 TSAN_OPTIONS=atexit_sleep_ms=0)
endforeach()
