# tickwood verify cart.xml --properties cart.yaml
properties:
  stops for people: G({distance < 0.5} -> !running(Drive))
  docks or delivers, never both: G !(running(Docking) && running(Drive))
  knows when it has docked: G(succeeded(Docking) -> {docked})
  drives to an end: G(running(Drive) -> F !running(Drive))
  can always deliver again: {ctl: AG EF succeeded(Deliver)}
  never crashes: {check: errors}

blackboard: {docked: false}
ranges:
  battery: {min: 0, max: 100}
  distance: {min: 0}
mocks:
  Brake: [RUNNING, SUCCESS]
fairness:
  finishes: [Drive]

contracts:
  Docking:
    results: [RUNNING, SUCCESS, FAILURE]
    finishes: true
    on_success: {docked: true}
