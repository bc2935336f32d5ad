find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
enable_language(CXX)

add_executable(test_inference test_inference.c)
target_link_libraries(test_inference PRIVATE test_support Threads::Threads)
if(TARGET tickwood_onnxruntime)
  add_dependencies(test_inference tickwood_onnxruntime)
endif()

add_library(cxx_plugin MODULE plugin.cpp)
target_include_directories(cxx_plugin PRIVATE ${PROJECT_SOURCE_DIR}/include)

set(run ${CMAKE_CURRENT_SOURCE_DIR}/run)
add_test(NAME policy_inference COMMAND ${run} $<TARGET_FILE:test_inference>)
add_test(NAME policy_command COMMAND ${run} ${Python3_EXECUTABLE} -B -m unittest test_command
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
  SYSTEM_PYTHON=${TICKWOOD_SYSTEM_PYTHON}
  TICKWOOD=$<TARGET_FILE:tickwood_cli>
  TICKWOOD_TEST_PLUGIN=$<TARGET_FILE:cxx_plugin>)
set_tests_properties(policy_inference policy_command PROPERTIES
  ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
