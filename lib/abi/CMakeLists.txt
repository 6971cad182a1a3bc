file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_abi STATIC ${sources})
target_link_libraries(lanewise_abi PUBLIC lanewise_common lanewise_support)
