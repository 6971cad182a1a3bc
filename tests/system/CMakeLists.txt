# Tests that use the project as it is installed or deployed.

add_test(NAME system/install
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
add_test(NAME system/clinfo COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/clinfo.sh)
add_test(NAME system/mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi.sh
         ${PROJECT_BINARY_DIR}/examples/mpi_stencil/mpi_stencil)
set_tests_properties(system/clinfo system/mpi PROPERTIES ENVIRONMENT
  "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache")
add_test(NAME system/avx512 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/avx512.sh
         $<TARGET_FILE:lanewise_command> ${PROJECT_SOURCE_DIR}/bench/kernels)
