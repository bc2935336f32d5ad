# Deliver, and charge first only for as long as it is needed. The world is errand.c.
world: plugin
controls: [ReactiveSequence, ReactiveFallback]
leaves: [Charge, Deliver]
thresholds:
  battery: {min: 0, max: 100}
period_ms: 1000

weights: {time: 2}
population: 100
generations: 40
episodes: 200
