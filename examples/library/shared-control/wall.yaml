name: the rider loses weight near a wall and when the joystick falls silent
tree: wheelchair.xml
parameters: parameters.yaml
ticks: 7
period_ms: 250
blackboard: {clearance: .inf, joystick: [2, 0], avoidance: [0.2, 0.8]}
mocks: {HoldBrake: RUNNING}
events:
  - {tick: 2, set: {clearance: 1.0, joystick: [1, 0], avoidance: [0.2, 0.8]}}
  - {tick: 3, set: {clearance: 0.2}}
  - {tick: 4, set: {clearance: 3.0, joystick: [1, 0], avoidance: [0.2, 0.8]}}
  - {tick: 5, set: {avoidance: [0.2, 0.8]}}
expect:
  at:
    - {tick: 1, values: {sent: [1, 0]}}  # at the speed limit
    - {tick: 2, values: {sent: [0.6, 0.4]}}  # half of each
    - {tick: 3, values: {sent: [0, 0]}, holds: running(HoldBrake)}  # not renewed
    - {tick: 5, values: {sent: [1, 0]}}
    - {tick: 6, values: {sent: [0.2, 0.8], why: no_operator}}
    - {tick: 7, values: {sent: [0, 0]}, status: FAILURE}  # both are silent
