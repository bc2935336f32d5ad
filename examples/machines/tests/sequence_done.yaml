name: a sequence takes its steps in turn
tree: ../sequence.xml
mocks: {DriveToShelf: [RUNNING, SUCCESS], Grasp: SUCCESS, DriveToDesk: SUCCESS, StowArm: SUCCESS}
expect:
  status: SUCCESS
  calls: [DriveToShelf, Grasp, DriveToDesk]
