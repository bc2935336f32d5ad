# The host's side of `make firmware-test`.
add_executable(firmware_trials host.c trial.c leaves.c)
target_include_directories(firmware_trials PRIVATE ${PROJECT_SOURCE_DIR}/examples/firmware)
target_link_libraries(firmware_trials PRIVATE test_support)

# The linters need the header that gated.arm.c includes.
add_custom_command(OUTPUT gated.c gated.h
  COMMAND tickwood_cli compile ${CMAKE_CURRENT_SOURCE_DIR}/gated.xml -o gated.c
  DEPENDS gated.xml tickwood_cli)
add_custom_target(gated_header ALL DEPENDS gated.h)
