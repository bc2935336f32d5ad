name: a sequence stows the arm when a step fails
tree: ../sequence.xml
mocks: {DriveToShelf: [RUNNING, SUCCESS], Grasp: FAILURE, DriveToDesk: SUCCESS, StowArm: SUCCESS}
expect:
  status: FAILURE
  calls: [DriveToShelf, Grasp, StowArm]
