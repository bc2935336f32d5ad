# A module lies beside the executable, where load.c looks for it.
function(add_transport name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(tickwood_${name} MODULE ${sources})
  target_include_directories(tickwood_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(tickwood_${name} PRIVATE Threads::Threads ${ARGN})
  set_target_properties(tickwood_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_property(GLOBAL APPEND PROPERTY tickwood_transports tickwood_${name})
endfunction()

# raw.c and fence.c use headers that differ in other releases.
pkg_check_modules(CYCLONE QUIET IMPORTED_TARGET GLOBAL CycloneDDS>=0.10 CycloneDDS<0.11)
if(CYCLONE_FOUND)
  add_transport(cyclone PkgConfig::CYCLONE)
  # Cyclone's headers have a bare `asm`.
  set_target_properties(tickwood_cyclone PROPERTIES C_EXTENSIONS ON)
  target_link_options(tickwood_cyclone PRIVATE -Wl,-z,now)
else()
  message(WARNING "Skipping the Cyclone transport: it needs Cyclone DDS 0.10 (cyclonedds-dev)")
endif()

# ROS's CMake files take seconds to read, and need C++.
find_path(TICKWOOD_ROS_PREFIX share/rcl/cmake/rclConfig.cmake PATHS ENV AMENT_PREFIX_PATH NO_DEFAULT_PATH)
if(NOT TICKWOOD_ROS_DISTRO)
  set(TICKWOOD_ROS_DISTRO "$ENV{ROS_DISTRO}" CACHE STRING "What the rcl transport is for" FORCE)
endif()
if(TICKWOOD_ROS_PREFIX AND TICKWOOD_ROS_DISTRO)
  enable_language(CXX)
  list(APPEND CMAKE_PREFIX_PATH ${TICKWOOD_ROS_PREFIX})
  find_package(rcl REQUIRED)
  find_package(rosidl_typesupport_introspection_c REQUIRED)
  add_transport(rcl rcl::rcl rosidl_typesupport_introspection_c::rosidl_typesupport_introspection_c
    ${CMAKE_DL_LIBS})
  target_compile_definitions(tickwood_rcl PRIVATE TW_ROS_DISTRO="${TICKWOOD_ROS_DISTRO}")
else()
  message(STATUS "Skipping the rcl transport: no ROS 2 is set up")
endif()
