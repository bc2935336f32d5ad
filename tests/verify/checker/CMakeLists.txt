# The checker alone, on graphs that the tests draw.
foreach(stem agreement rulings scale)
  set(name verify_checker_${stem})
  add_executable(${name} test_${stem}.c sketch.c brute_force.c)
  target_link_libraries(${name} PRIVATE test_support ros_test_support tickwood_verify tickwood_objects)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
