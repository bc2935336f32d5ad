# The ROS layer's tests that need no network. They link the parts, so they can reach private headers.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite ${suites})
  get_filename_component(stem ${suite} NAME_WE)
  string(REPLACE test_ ros_ name ${stem})
  add_executable(${name} ${suite} ${support_sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE tickwood_ros_parts tickwood_objects PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

add_subdirectory(messages)
