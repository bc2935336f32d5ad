name: a drifting lidar is isolated, and used again once it is clean
tree: sensors.xml
parameters: parameters.yaml
ticks: 11
period_ms: 100
blackboard: {lidar_wheels: 0.02, lidar_camera: -0.04, wheels_camera: 0.03}
mocks:
  NavigateByLidar: RUNNING
  NavigateByCamera: [RUNNING, RUNNING, SUCCESS]
  CleanLidar: SUCCESS
  Stop: RUNNING
events:
  # One outlier is no fault.
  - {tick: 2, set: {lidar_wheels: 0.05, lidar_camera: 0.03, wheels_camera: -0.45}}
  # The drift never gets as large, but it lasts.
  - {tick: 3, set: {lidar_wheels: 0.15, lidar_camera: 0.13, wheels_camera: 0.02}}
  - {tick: 4, set: {lidar_wheels: 0.22, lidar_camera: 0.19, wheels_camera: -0.03}}
  - {tick: 5, set: {lidar_wheels: 0.27, lidar_camera: 0.24, wheels_camera: 0.01}}
  - {tick: 6, set: {lidar_wheels: 0.33, lidar_camera: 0.29, wheels_camera: 0.04}}
  - {tick: 7, set: {lidar_wheels: 0.36, lidar_camera: 0.38, wheels_camera: -0.02}}
  - {tick: 8, set: {lidar_wheels: 0.01, lidar_camera: 0.02, wheels_camera: 0.01}}
expect:
  at:
    - {tick: 5, holds: running(NavigateByLidar), values: {fault: none}}
    # One alarm fits no signature, so the robot stops rather than guess.
    - {tick: 6, holds: running(Stop), values: {fault: unknown}}
    - {tick: 7, holds: running(NavigateByCamera), values: {fault: lidar}}
    - {tick: 9, holds: succeeded(CleanLidar), values: {fault: lidar}}
    - {tick: 10, holds: running(NavigateByLidar), values: {fault: none}}
