name: hysteresis does not chatter where one threshold does
tree: corridor.xml
ticks: 12
period_ms: 100
blackboard: {clearance: 0.95}
mocks: {Drive: RUNNING}
events:
  - {tick: 2, set: {clearance: 1.06}}
  - {tick: 3, set: {clearance: 0.93}}
  - {tick: 4, set: {clearance: 1.11}}
  - {tick: 5, set: {clearance: 0.98}}
  - {tick: 6, set: {clearance: 1.31}}
  - {tick: 7, set: {clearance: 0.97}}
  - {tick: 8, set: {clearance: 1.08}}
  - {tick: 9, set: {clearance: 0.89}}
  - {tick: 10, set: {clearance: 1.02}}
  - {tick: 11, set: {clearance: 0.72}}
  - {tick: 12, set: {clearance: 1.04}}
expect:
  # One threshold changes gear at every tick.
  order: [PlainSlow, PlainFast, PlainSlow, PlainFast, PlainSlow, PlainFast,
          PlainSlow, PlainFast, PlainSlow, PlainFast, PlainSlow, PlainFast]
  # Hysteresis does so twice.
  always:
    - "{clearance > 1.2} -> started(Fast)"
    - "started(Fast) -> {clearance > 1.2}"
    - "halted(Fast) -> {clearance < 0.8}"
  at:
    - {tick: 5, holds: running(Slow), values: {why: in_band}}
    - {tick: 10, holds: running(Fast)}
    - {tick: 12, holds: running(Slow)}
