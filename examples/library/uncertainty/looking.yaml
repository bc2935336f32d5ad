name: three sightings convince, and three ticks of one sighting do not
tree: door.xml
ticks: 6
period_ms: 100
mocks: {Drive: RUNNING}
events:
  - {tick: 2, set: {looks_open: true}}
  - {tick: 5, set: {looks_open: true}}
  - {tick: 6, set: {looks_open: true}}
expect:
  order: [Wait, GoThrough]
  at:
    - {tick: 4, holds: running(Wait), values: {certainty: 0.75}}
    - {tick: 5, holds: running(Wait), values: {certainty: 0.9}}
    - {tick: 6, holds: running(GoThrough)}
