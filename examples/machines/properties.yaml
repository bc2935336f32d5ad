# tickwood verify surveillance.xml --properties properties.yaml
properties:
  never patrols unapproved at a lower level: {gated: Patrol}
  the same, spelled out: G(X started(Patrol) -> approved(Patrol) || autonomy(high) || autonomy(full))
  # At the level off, even the way out of the concurrence waits for the operator.
  flies no route on a low battery: >-
    G({battery <= 20} && running(FlyWaypoints) -> halted(FlyWaypoints) || autonomy(off))
  goes on after takeoff: G(succeeded(Climb) -> F started(Patrol))
  never crashes: {check: errors}
  can always finish: {check: progress}

ranges:
  battery: {min: 0, max: 100}
operator:
  levels: [off, low, high, full]
  answers: true
