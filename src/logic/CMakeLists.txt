file(GLOB logic_sources CONFIGURE_DEPENDS *.c)
add_library(tickwood_logic STATIC ${logic_sources})
target_include_directories(tickwood_logic PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tickwood_logic PUBLIC tickwood_scenario)
