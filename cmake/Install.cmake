# What `cmake --install` and CPack put on a machine. The driver finds its worker as ../bin/lanewise,
# so these folders are fixed.

install(TARGETS lanewise_driver LIBRARY DESTINATION lib)
install(TARGETS lanewise_command RUNTIME DESTINATION bin)
install(DIRECTORY include/ DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/lanewise)
install(DIRECTORY docs DESTINATION share/doc/lanewise)
install(FILES LICENSE DESTINATION share/doc/lanewise RENAME copyright)

# The driver contains LLVM's ORC.
find_file(LANEWISE_LLVM_LICENSE copyright LICENSE.TXT NO_DEFAULT_PATH
          PATHS /usr/share/doc/llvm-22-dev /usr/share/licenses/llvm ${LLVM_INSTALL_PREFIX})
if(LANEWISE_LLVM_LICENSE)
  install(FILES ${LANEWISE_LLVM_LICENSE} DESTINATION share/doc/lanewise/licenses RENAME LLVM)
endif()

set(search_path ${LLVM_LIBRARY_DIR})
cmake_path(IS_PREFIX LANEWISE_DEPS ${LANEWISE_TRANSLATOR_LIBRARY} translator_is_private)
if(translator_is_private)
  install(FILES ${LANEWISE_TRANSLATOR_LIBRARY} DESTINATION lib/lanewise)
  install(FILES ${LANEWISE_DEPS}/translator/copyright DESTINATION share/doc/lanewise/licenses
          RENAME SPIRV-LLVM-Translator)
  list(PREPEND search_path $ORIGIN/../lib/lanewise)
endif()
set_target_properties(lanewise_command PROPERTIES INSTALL_RPATH "${search_path}")

# The prefix is only known at install time. The loader reads /etc, not /usr/etc.
install(CODE [[
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
  string(REGEX REPLACE "^/usr/?$" "" root "${prefix}")
  set(icd "${root}/etc/OpenCL/vendors/lanewise.icd")
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  file(WRITE "$ENV{DESTDIR}${icd}" "${prefix}/lib/liblanewise.so\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_CONTACT "The Lanewise authors")
set(CPACK_PACKAGE_DESCRIPTION "Runs OpenCL C and SPIR-V kernels on the SIMD lanes of all cores.")
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
# Not stripped: gdb finds kernels through the symbol table of the driver.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# dpkg-shlibdeps does not always find the package of libLLVM.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, libllvm22")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
include(CPack)
