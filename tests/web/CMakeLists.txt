# The console's pages, in Chromium. The sanitized presets leave these out.

# add_web_test(NAME MODULE...)
function(add_web_test name)
  set(environment
    TICKWOOD=$<TARGET_FILE:tickwood_cli>
    TICKWOOD_TEST_PLUGIN=$<TARGET_FILE:cli_test_plugin>)
  foreach(module ${ARGN})
    if(NOT TARGET tickwood_${module})
      list(APPEND environment "TICKWOOD_LACKS=the ${module} module")
    endif()
  endforeach()
  add_test(NAME web_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${name})
  # Whichever is first installs node_modules.
  set_tests_properties(web_${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS web SKIP_RETURN_CODE 77 RESOURCE_LOCK node_modules)
endfunction()

add_web_test(pages websockets)
add_web_test(editor websockets)
add_web_test(operator websockets)
add_web_test(serve websockets cyclone)
