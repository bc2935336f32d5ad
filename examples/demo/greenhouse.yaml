# Plays the robot: each mock gives one result per call.
period_ms: 250
blackboard: {battery: 60, watered: 0}
mocks:
  DriveToBed: [
    RUNNING, RUNNING, SUCCESS,           # to the tomatoes
    RUNNING, RUNNING, FAILURE,           # a hose lies across the way to the basil
    RUNNING, RUNNING, SUCCESS,           # the detour
    RUNNING, RUNNING,                    # towards the peppers, until the battery runs low
    RUNNING, RUNNING, SUCCESS]           # from the dock to the peppers
  Water: [RUNNING, RUNNING, SUCCESS]
  BackUp: [RUNNING, RUNNING, SUCCESS]
  PlanDetour: [RUNNING, SUCCESS]
  DriveToDock: [RUNNING, RUNNING, SUCCESS]
  Charge: [RUNNING, RUNNING, RUNNING, RUNNING, SUCCESS]
  Park: [RUNNING, RUNNING, SUCCESS]
events:
  - {tick: 6, set: {battery: 45}}
  - {tick: 12, set: {battery: 30}}
  - {tick: 18, set: {battery: 18}}
