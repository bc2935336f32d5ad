name: at 2 m/s the barrier brakes two metres before a distance limit does
tree: approach.xml
ticks: 9
period_ms: 250
blackboard: {distance: 4.25}
mocks: {Drive: RUNNING, Brake: RUNNING}
events:
  - {tick: 2, set: {distance: 3.75}}
  - {tick: 3, set: {distance: 3.25}}
  - {tick: 4, set: {distance: 2.75}}
  - {tick: 5, set: {distance: 2.25}}
  - {tick: 6, set: {distance: 1.75}}
  - {tick: 7, set: {distance: 1.25}}
  - {tick: 8, set: {distance: 0.75}}
  - {tick: 9, set: {distance: 0.25}}
expect:
  at:
    - {tick: 1, holds: running(GuardedBrake), values: {why: no_rate}}
    - {tick: 4, holds: running(GuardedDrive)}
    # -2 + (2.25 - 0.5) is below 0.
    - {tick: 5, holds: halted(GuardedDrive), values: {distance: 2.25, why: too_fast}}
    - {tick: 9, holds: halted(PlainDrive), values: {distance: 0.25}}
