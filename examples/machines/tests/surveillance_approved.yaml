name: surveillance asks before it patrols and before it returns
tree: ../surveillance.xml
blackboard: {battery: 100}
mocks:
  CheckSensors: SUCCESS
  CheckMotors: SUCCESS
  Climb: [RUNNING, SUCCESS]
  FlyWaypoints: [{result: RUNNING, times: 5}, SUCCESS]
  DetectAnomaly: RUNNING
  Inspect: SUCCESS
  FlyHome: SUCCESS
  Land: SUCCESS
  LandHere: SUCCESS
events:
  - {tick: 10, approve: Takeoff->Patrol}
  - {tick: 20, approve: true}
expect:
  status: SUCCESS
  at:
    - {tick: 9, holds: waiting(Patrol)}
    - {tick: 11, holds: started(Patrol)}
    - {tick: 19, holds: waiting(Return)}
  order: [Climb:SUCCESS, FlyWaypoints:SUCCESS, DetectAnomaly:halt, FlyHome, Land:SUCCESS]
