name: a shortcut that keeps failing loses its place, and a lost robot stops
tree: passage.xml
ticks: 5
parameters:
  nodes:
    IsLocalized: {max_uncertainty_entropy: 2.5, reason: "{why}"}
    Shortcut: {success_probability: 1}
blackboard:
  # A planar pose, whose whole determinant is 0.
  covariance: [0.25, 0, 0, 0, 0, 0,
               0, 0.25, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0,
               0, 0, 0, 0, 0, 0.07]
mocks: {Shortcut: FAILURE, Corridor: SUCCESS}
events:
  - {tick: 5, set: {covariance: [9, 0, 0, 0, 9, 0, 0, 0, 1]}}
expect:
  order: [Shortcut, Corridor, Corridor, Corridor, Corridor]
  at:
    # (2 + 0) / 3 is now below (1.2 + 1) / 3.
    - {tick: 1, holds: "{shortcut < 0.67 && corridor > 0.73}"}
    - {tick: 2, holds: "!started(Shortcut)"}
    - {tick: 5, holds: failed(IsLocalized), values: {why: too_uncertain}}
