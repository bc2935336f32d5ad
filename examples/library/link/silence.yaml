name: a silent link fails although its last latency was good
tree: teleoperation.xml
ticks: 10
period_ms: 100
blackboard: {speed: 0.4, ping_ms: 30}
mocks: {FollowOperator: RUNNING, ReturnHome: RUNNING}
events:
  - {tick: 2, set: {ping_ms: 420}}
  - {tick: 3, set: {ping_ms: 35}}
  - {tick: 5, set: {speed: 0.4}}
expect:
  at:
    - {tick: 2, holds: running(ReturnHome), values: {link: high_latency}}
    - {tick: 5, holds: running(FollowOperator)}
    - {tick: 6, holds: running(ReturnHome), values: {link: stale}}
    - {tick: 10, holds: halted(ReturnHome), status: FAILURE, values: {odometry: stale}}
