cmake_minimum_required(VERSION 3.22)

file(STRINGS include/tickwood/base.h version_line REGEX "define TW_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(tickwood VERSION ${version} LANGUAGES C)

option(TICKWOOD_WERROR "Treat warnings as errors" OFF)
option(TICKWOOD_BUILD_TESTS "Build the tests, examples and benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${TICKWOOD_WERROR}>:-Werror>)

add_subdirectory(src)

if(TICKWOOD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  add_subdirectory(bench)
endif()
