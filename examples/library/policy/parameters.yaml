# In the simulator, or on a robot, the pose comes from odometry.
topics:
  x: {topic: odom, type: nav_msgs/Odometry, value: message.pose.pose.position.x}
  y: {topic: odom, type: nav_msgs/Odometry, value: message.pose.pose.position.y}
  qz: {topic: odom, type: nav_msgs/Odometry, value: message.pose.pose.orientation.z}
  qw: {topic: odom, type: nav_msgs/Odometry, value: message.pose.pose.orientation.w}
