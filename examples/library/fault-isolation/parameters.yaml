# On a robot, give each detector a topic_name in place of its residual.
nodes:
  ResidualFDI_ConditionNode: {drift_mu: 0.1, threshold_tau: 0.5, reset: "{repaired}"}
  LidarWheels: {residual: "{lidar_wheels}"}
  LidarCamera: {residual: "{lidar_camera}"}
  WheelsCamera: {residual: "{wheels_camera}"}
