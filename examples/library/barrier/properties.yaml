# For `tickwood verify approach.xml --properties properties.yaml`. The barrier calculates, so these
# hold whatever it answers.
properties:
  brakes in the tick in which the barrier fails: G(failed(ControlBarrierGuard) -> !running(GuardedDrive))
  never drives and brakes at once: G !(running(GuardedDrive) && running(GuardedBrake))
blackboard: {distance: 1}
ranges:
  distance: {min: 0}
