# For `tickwood verify`. `tickwood test` passes over it.
properties:
  no drive during a stop: G !({stop_pressed} && running(FollowPath))
  one drive at a time: G !(running(DriveOut) && running(DriveBack))
ranges:
  stop_pressed: [true, false]
