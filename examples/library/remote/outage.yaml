name: a learned limit notices an outage soon, and backs off
tree: ask.xml
ticks: 62
period_ms: 10
mocks: {AskFleet: SUCCESS, DecideAlone: RUNNING}
faults:
  - {delay: AskFleet, ms: 40}
  - {silence: AskFleet, from_tick: 11}
expect:
  at:
    # Two answers after 40 ms each make RTTVAR 20 and then 15.
    - {tick: 6, values: {srtt: 40, limit: 120}}
    - {tick: 11, values: {srtt: 40, limit: 100}}
    - {tick: 21, holds: halted(AskFleet)}
    - {tick: 25, values: {limit: 200}}
    - {tick: 45, values: {limit: 400}}
    - {tick: 61, holds: halted(AskFleet) && started(DecideAlone), values: {why: timeout}}
