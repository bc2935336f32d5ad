name: with an unmeasured battery it only returns
tree: survey.xml
parameters: parameters.yaml
blackboard: {charge: .nan}
mocks: {DriveLane: SUCCESS, ScanShelves: SUCCESS, DriveAllLanes: SUCCESS, ReturnToDock: SUCCESS}
expect:
  order: [ReturnToDock]
  never: [started(DriveLane), started(DriveAllLanes)]
  values: {why: no_value, watt_hours: null}
