# Reading recordings, and debugging. What needs a heavier library is a module in a folder of its own.
file(GLOB observe_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_observe STATIC ${observe_sources})
target_link_libraries(tickwood_observe PUBLIC tickwood_ros_parts PkgConfig::JANSSON)
