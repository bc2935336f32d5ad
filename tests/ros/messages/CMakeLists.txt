# Messages need no ROS node, so these stand on the rig of the library's tests.
add_library(message_test_support STATIC types.c)
target_include_directories(message_test_support PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(message_test_support PUBLIC tickwood_ros_parts test_support)

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite ${suites})
  get_filename_component(stem ${suite} NAME_WE)
  string(REPLACE test_ messages_ name ${stem})
  add_executable(${name} ${suite})
  target_link_libraries(${name} PRIVATE message_test_support tickwood_objects)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_compile_definitions(messages_literals PRIVATE
  LOCALES_PATH="${PROJECT_BINARY_DIR}/tests/library/locales")
