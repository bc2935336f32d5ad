name: a branch opens a door that is closed
tree: ../branch.xml
mocks: {CheckDoor: closed, PushDoor: SUCCESS, DriveThrough: SUCCESS, TakeDetour: SUCCESS}
expect:
  status: SUCCESS
  calls: [CheckDoor, PushDoor, DriveThrough]
