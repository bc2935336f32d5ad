name: at 0.2 m/s the barrier lets the robot come close
tree: approach.xml
ticks: 4
period_ms: 250
blackboard: {distance: 0.9}
mocks: {Drive: RUNNING, Brake: RUNNING}
events:
  - {tick: 2, set: {distance: 0.85}}
  - {tick: 3, set: {distance: 0.8}}
  - {tick: 4, set: {distance: 0.75}}
expect:
  never: halted(GuardedDrive)
  finally: running(GuardedDrive)
