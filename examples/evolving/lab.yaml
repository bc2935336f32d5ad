# Get into the simulated office's lab, whose door opens on request.
world:
  simulator: ../missions/door.yaml
  nodes: ../missions/nodes.yaml
  success: place == 'lab'
  toward: lab
leaves:
  - ComputePathToPose: {goal: "{lab_door}", path: "{path}"}
  - ComputePathToPose: {goal: "{lab}", path: "{path}"}
  - FollowPath: {path: "{path}"}
  - RequestDoorOpen
  - Wait: {wait_duration: {min: 0.5, max: 10}}
attempts: 3

population: 40
generations: 25
