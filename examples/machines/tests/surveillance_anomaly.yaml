name: surveillance inspects an anomaly and goes on, unasked at the level high
tree: ../surveillance.xml
autonomy: high
blackboard: {battery: 100}
mocks:
  CheckSensors: SUCCESS
  CheckMotors: SUCCESS
  Climb: SUCCESS
  FlyWaypoints: [{result: RUNNING, times: 5}, SUCCESS]
  DetectAnomaly: [RUNNING, SUCCESS, {result: RUNNING, times: 10}]
  Inspect: [RUNNING, SUCCESS]
  FlyHome: SUCCESS
  Land: SUCCESS
  LandHere: SUCCESS
expect:
  status: SUCCESS
  never: waiting(Transition)
  order: [DetectAnomaly:SUCCESS, FlyWaypoints:halt, Inspect:SUCCESS, FlyWaypoints:SUCCESS, Land]
