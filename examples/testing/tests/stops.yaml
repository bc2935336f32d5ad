name: halts at a stop
tree: ../errand.xml
blackboard:
  stop_pressed: false
  shelf: {header: {frame_id: map}, pose: {position: {x: 2.2, y: 1.5}}}
  base: {header: {frame_id: map}, pose: {position: {x: 1.5, y: 1.5}}}
stand_ins:
  ComputePathToPose: SUCCESS
  FollowPath: [{result: RUNNING, times: 100}, SUCCESS]
  ClearEntireCostmap: SUCCESS
events:
  - {tick: 50, set: {stop_pressed: true}}
expect:
  status: FAILURE
  never: "{stop_pressed} && running(FollowPath)"
  within:
    - {after: failed(MayMove), then: halted(FollowPath) || halted(ComputePathToPose), ms: 200}
