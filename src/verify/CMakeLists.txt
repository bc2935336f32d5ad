file(GLOB verify_sources CONFIGURE_DEPENDS *.c checker/*.c explorer/*.c export/*.c)
add_library(tickwood_verify STATIC ${verify_sources})
target_link_libraries(tickwood_verify PUBLIC tickwood_logic tickwood_scenario)
