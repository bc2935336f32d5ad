# For `tickwood verify corridor.xml --properties properties.yaml`.
properties:
  is never fast in a narrow place: G({clearance <= 0.8} -> !running(Fast))
  speeds up only where there is room: G(failed(HasRoom) && X succeeded(HasRoom) -> X {clearance >= 1.2})
  slows down when the sensor is silent: G(G[<=1s] !written(clearance) -> F[<=1s] !running(Fast))
blackboard: {clearance: 0}
ranges:
  clearance: {min: 0}
period_ms: 100
