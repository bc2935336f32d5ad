file(GLOB_RECURSE plan_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_plan STATIC ${plan_sources})
target_link_libraries(tickwood_plan PUBLIC tickwood_scenario)
