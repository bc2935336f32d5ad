name: a branch takes the detour only with leave
tree: ../branch.xml
ticks: 30
mocks: {DriveThrough: SUCCESS, TakeDetour: SUCCESS}
random:
  mocks:
    CheckDoor: [SUCCESS, closed, FAILURE]
    PushDoor: [SUCCESS, RUNNING, FAILURE]
  operator: [{approve: true}, {autonomy: low}, {autonomy: high}]
expect:
  always: succeeded(Look->Around) || succeeded(Open->Around) -> approved(Around) || autonomy(high)
