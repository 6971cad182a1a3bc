# Tests that reach the driver from Julia and Python, which `scripts/setup --tests` installs.
find_program(LANEWISE_JULIA julia HINTS ${LANEWISE_DEPS}/julia/bin NO_CACHE)
find_program(LANEWISE_CLIENT_PYTHON python3 HINTS ${LANEWISE_DEPS}/python/bin NO_CACHE)

function(add_client_test name)
  add_test(NAME clients/${name} COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(environment
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache
    LANEWISE_ICD_LOADER=${LANEWISE_ICD_LOADER}
    LANEWISE_LLC=${LLVM_TOOLS_BINARY_DIR}/llc)
  set_tests_properties(clients/${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

set(julia ${LANEWISE_JULIA} --startup-file=no --optimize=1)
add_client_test(julia_kernels ${julia} julia/kernels_test.jl)
add_client_test(julia_collector ${julia} --threads=4 julia/collector_test.jl)
add_client_test(pyopencl ${LANEWISE_CLIENT_PYTHON} -B python/pyopencl_test.py)
