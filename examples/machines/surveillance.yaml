# A flight that is slow enough to follow. At the level low, it asks before each patrol and before
# it returns.
period_ms: 100
blackboard: {battery: 100}
mocks:
  CheckSensors: [{result: RUNNING, times: 10}, SUCCESS]
  CheckMotors: [{result: RUNNING, times: 10}, SUCCESS]
  Climb: [{result: RUNNING, times: 30}, {result: SUCCESS, set: {battery: 92}}]
  FlyWaypoints: [{result: RUNNING, times: 400}, {result: SUCCESS, set: {battery: 41}}]
  DetectAnomaly: [{result: RUNNING, times: 150}, SUCCESS, {result: RUNNING, times: 1000}]
  Inspect: [{result: RUNNING, times: 50}, {result: SUCCESS, set: {battery: 70}}]
  FlyHome: [{result: RUNNING, times: 50}, SUCCESS]
  Land: [{result: RUNNING, times: 20}, SUCCESS]
  LandHere: [{result: RUNNING, times: 20}, SUCCESS]
