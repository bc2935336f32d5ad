# All that speaks ROS but needs no ROS library. The transports that do are modules of their own.
file(GLOB ros_sources CONFIGURE_DEPENDS
  messages/*.c session/*.c nodes/*.c transport/*.c ../nav2/*.c ../sim/*.c ../serve/*.c)
include(../sim/embed.cmake)
add_library(tickwood_ros_parts STATIC ${ros_sources} ${sim_embedded_source})
target_include_directories(tickwood_ros_parts PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tickwood_ros_parts PUBLIC tickwood_scenario m)

add_subdirectory(transport)
