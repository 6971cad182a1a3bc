file(GLOB sources CONFIGURE_DEPENDS api/*.cpp core/*.cpp exec/*.cpp)
list(FILTER sources EXCLUDE REGEX "/cpu_[^/]*$")
list(APPEND sources ${CMAKE_CURRENT_SOURCE_DIR}/exec/cpu_${CMAKE_SYSTEM_PROCESSOR}.cpp)

add_library(lanewise_driver SHARED ${sources})
set_target_properties(lanewise_driver PROPERTIES
  OUTPUT_NAME lanewise LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(lanewise_driver PRIVATE
  $<TARGET_NAME_IF_EXISTS:lanewise_jit> lanewise_abi PkgConfig::HWLOC Threads::Threads)
# The loader exports the same names, so the driver's own calls must bind within it. Its threads
# outlive dlclose(), so its code has to as well.
target_link_options(lanewise_driver PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/lanewise.icd
     CONTENT "$<TARGET_FILE:lanewise_driver>\n")
