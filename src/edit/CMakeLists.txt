file(GLOB edit_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_edit STATIC ${edit_sources})
target_link_libraries(tickwood_edit PUBLIC tickwood_console tickwood_lint tickwood_scenario)
