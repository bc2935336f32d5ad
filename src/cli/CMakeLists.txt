file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(tickwood_cli ${cli_sources} $<TARGET_OBJECTS:tickwood_ros_parts>)
target_link_libraries(tickwood_cli PRIVATE tickwood_objects tickwood_evolve tickwood_plan tickwood_timing tickwood_verify tickwood_testing tickwood_edit tickwood_lint tickwood_groot2 tickwood_console tickwood_observe)
# Plugins find both libraries' functions in the executable, also those that it does not call itself.
set_target_properties(tickwood_cli PROPERTIES
  OUTPUT_NAME tickwood
  ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

target_link_libraries(tickwood_cli PRIVATE tickwood_learn)

add_subdirectory(reports)

get_property(modules GLOBAL PROPERTY tickwood_modules)
if(modules)
  add_dependencies(tickwood_cli ${modules})
endif()
