name: a survey that eats into the margin is ended
tree: survey.xml
parameters: parameters.yaml
period_ms: 100
blackboard: {charge: 0.6}
mocks: {DriveLane: SUCCESS, ScanShelves: RUNNING, DriveAllLanes: SUCCESS, ReturnToDock: SUCCESS}
events:
  - {tick: 6, set: {charge: 0.3}}
  - {tick: 8, set: {charge: 0.09}}
expect:
  order: [WakeLidar, DriveLane, "ScanShelves:halt", ReturnToDock]
  never: started(DriveAllLanes)
  at:
    - {tick: 3, holds: running(WakeLidar), values: {thorough_cost: 90, hardware_profile: null}}
    - {tick: 7, holds: running(ScanShelves), values: {hardware_profile: full}}
  values: {why: reserve}
