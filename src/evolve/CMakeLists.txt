file(GLOB evolve_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_evolve STATIC ${evolve_sources})
target_link_libraries(tickwood_evolve PUBLIC tickwood_plan)
