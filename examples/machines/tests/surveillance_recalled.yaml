name: surveillance comes home when the operator forces it to
tree: ../surveillance.xml
autonomy: high
blackboard: {battery: 100}
mocks:
  CheckSensors: SUCCESS
  CheckMotors: SUCCESS
  Climb: SUCCESS
  FlyWaypoints: RUNNING
  DetectAnomaly: RUNNING
  Inspect: SUCCESS
  FlyHome: SUCCESS
  Land: SUCCESS
  LandHere: SUCCESS
events:
  - {tick: 10, force: Patrol->Return}
expect:
  status: SUCCESS
  always: forced(Return) -> halted(FlyWaypoints) && halted(DetectAnomaly)
  order: [FlyWaypoints:halt, FlyHome, Land]
