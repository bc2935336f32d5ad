# The domain's actions on the simulator's robot. Run with --nodes ../../missions/nodes.yaml.
include: [../../missions/subtrees.xml, subtrees.xml]

actions:
  drive: {subtree: Navigate, ports: {goal: "{?to}"}}
  open_door: {subtree: OpenDoor, autonomy: high}
  collect: {node: Wait, ports: {wait_duration: "{?duration}"}}
  warm_up: {node: Sleep, ports: {msec: 45000}}
  analyse: {node: NotifyArrival, ports: {text: "The {?s} sample is in the analyser."}}

entries:
  (charge): battery_percent

# The simulator has an entry with the pose of each of its places.
objects:
  home: "{home}"
  store: "{store}"
  corridor: "{lab_door}"
  lab: "{lab}"
