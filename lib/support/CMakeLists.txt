file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lanewise_support STATIC ${sources})
target_link_libraries(lanewise_support PUBLIC lanewise_common)
