name: drives there and back
tree: ../errand.xml
blackboard:
  stop_pressed: false
  shelf: {header: {frame_id: map}, pose: {position: {x: 2.2, y: 1.5}}}
  base: {header: {frame_id: map}, pose: {position: {x: 1.5, y: 1.5}}}
stand_ins:
  ComputePathToPose: SUCCESS
  FollowPath: [{result: RUNNING, times: 100}, SUCCESS]
  ClearEntireCostmap: SUCCESS
expect:
  status: SUCCESS
  finishes_within_ms: 60000
  order: [DriveOut:SUCCESS, DriveBack:SUCCESS]
  never: started(ClearEntireCostmap)
