# All of the Groot2 endpoint but its sockets and MessagePack, which are a module.
file(GLOB groot2_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_groot2 STATIC ${groot2_sources})
target_link_libraries(tickwood_groot2 PUBLIC tickwood_console)

add_optional_module(zeromq NEEDS libzmq msgpack PACKAGE "libzmq3-dev and libmsgpack-dev"
  SOURCES zeromq/*.c LIBRARIES PkgConfig::JANSSON)
