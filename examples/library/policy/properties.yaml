# For `tickwood verify steer.xml --properties properties.yaml`, which needs no model.
properties:
  a doubtful policy never drives: G(succeeded(LearnedDrive) -> {confidence >= 0.85})
  the classic controller takes over within the tick: G(failed(Sure) -> started(Classic))
  the policy is asked only within its range: G(started(Policy) -> succeeded(InOffice))
blackboard: {goal_x: 0, goal_y: 0, x: 0, y: 0, qz: 0, qw: 1}
ranges: {goal_x: {}, goal_y: {}, x: {}, y: {}, qz: {}, qw: {}}
