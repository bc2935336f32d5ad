file(GLOB testing_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_testing STATIC ${testing_sources})
target_link_libraries(tickwood_testing PUBLIC tickwood_verify)
