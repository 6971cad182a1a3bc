# Outside CI, which doesn't install the peers. Intel's runtime needs its own C++ library.
set(vendors ${PROJECT_BINARY_DIR}/vendors-with-peers)
file(MAKE_DIRECTORY ${vendors})
foreach(icd ${PROJECT_BINARY_DIR}/vendors/lanewise.icd
            ${LANEWISE_DEPS}/pocl/etc/OpenCL/vendors/pocl.icd
            ${LANEWISE_DEPS}/intel/etc/OpenCL/vendors/intel-ocl-cpu.icd)
  cmake_path(GET icd FILENAME name)
  file(CREATE_LINK ${icd} ${vendors}/${name} SYMBOLIC)
endforeach()
set_property(TEST regression/peers APPEND PROPERTY ENVIRONMENT
  OCL_ICD_VENDORS=${vendors} LD_PRELOAD=${LANEWISE_DEPS}/intel/lib/libstdc++.so.6)
set_tests_properties(regression/peers PROPERTIES LABELS slow)
