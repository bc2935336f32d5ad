name: surveillance lands where it is if nobody answers before the battery is flat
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
  - {tick: 10, set: {battery: 20}}
  - {tick: 20, set: {battery: 5}}
expect:
  status: FAILURE
  at:
    - {tick: 10, holds: halted(FlyWaypoints) && waiting(Return)}
    - {tick: 21, holds: started(LandHere)}
  never: started(FlyHome)
