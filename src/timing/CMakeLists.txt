file(GLOB timing_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_timing STATIC ${timing_sources})
target_link_libraries(tickwood_timing PUBLIC tickwood_verify)
