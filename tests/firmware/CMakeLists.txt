# The host's side of `make firmware-test`.
add_executable(firmware_trials host.c trial.c leaves.c)
target_include_directories(firmware_trials PRIVATE ${PROJECT_SOURCE_DIR}/examples/firmware)
target_link_libraries(firmware_trials PRIVATE test_support)
