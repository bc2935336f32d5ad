# The layout of a ROS 2 package, which also does for /usr/local. ROS looks only in lib/.

# `ros2 run` and launch files look for the executable in lib/tickwood, and it finds its modules
# beside itself.
get_property(modules GLOBAL PROPERTY tickwood_modules)
install(TARGETS tickwood_cli ${modules} DESTINATION lib/tickwood)
file(CREATE_LINK ../lib/tickwood/tickwood ${PROJECT_BINARY_DIR}/install-tickwood SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/install-tickwood DESTINATION bin RENAME tickwood)

install(TARGETS tickwood tickwood_ros EXPORT tickwood DESTINATION lib)
install(DIRECTORY include/tickwood DESTINATION include)
install(EXPORT tickwood NAMESPACE tickwood:: FILE tickwoodConfig.cmake
  DESTINATION share/tickwood/cmake)

install(FILES package.xml LICENSE DESTINATION share/tickwood)
install(DIRECTORY launch DESTINATION share/tickwood PATTERN __pycache__ EXCLUDE)

# What makes ROS find a plain CMake package: a marker, and the hook that colcon.pkg names.
file(WRITE ${PROJECT_BINARY_DIR}/ament/ament_index/resource_index/packages/tickwood "")
file(WRITE ${PROJECT_BINARY_DIR}/ament/tickwood/hook/ament_prefix_path.dsv
  "prepend-non-duplicate;AMENT_PREFIX_PATH;\n")
install(DIRECTORY ${PROJECT_BINARY_DIR}/ament/ DESTINATION share)
