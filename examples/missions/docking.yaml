# The built-in office, with a dock whose contacts miss the first time.
robot: {at: store}
battery: {percent: 20}
dock: {misses: 1}
obstacles: []
