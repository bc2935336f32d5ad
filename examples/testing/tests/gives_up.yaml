name: clears the costmap when planning fails, and gives up when driving does too
tree: ../errand.xml
blackboard:
  stop_pressed: false
  shelf: {header: {frame_id: map}, pose: {position: {x: 2.2, y: 1.5}}}
  base: {header: {frame_id: map}, pose: {position: {x: 1.5, y: 1.5}}}
stand_ins:
  ComputePathToPose: SUCCESS
  FollowPath: [{result: RUNNING, times: 100}, SUCCESS]
  ClearEntireCostmap: SUCCESS
faults:
  - {fail: PlanOut, call: 1}
  - {fail: DriveOut}
expect:
  status: FAILURE
  order: [PlanOut:FAILURE, ClearEntireCostmap, PlanOut:SUCCESS, DriveOut:FAILURE]
  never: started(PlanBack)
