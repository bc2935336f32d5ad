name: a controller that overruns is replaced within the tick
tree: control.xml
ticks: 6
mocks: {Optimize: RUNNING, PurePursuit: RUNNING}
faults:
  - {slow: Optimize, ms: 1.5, to_tick: 3}
  - {slow: Optimize, ms: 3.25, from_tick: 4}
expect:
  at:
    - {tick: 3, holds: running(Optimize), values: {worst: 1500}}
    - {tick: 4, holds: halted(Optimize) && started(PurePursuit), values: {worst: 3250, why: over_budget}}
