name: 100 Wh do not cover 90 and a margin of 20
tree: survey.xml
parameters: parameters.yaml
blackboard: {charge: 0.5}
mocks: {DriveLane: SUCCESS, ScanShelves: SUCCESS, DriveAllLanes: SUCCESS, ReturnToDock: SUCCESS}
expect:
  status: SUCCESS
  order: ["Thorough:FAILURE", SaveEnergy, DriveAllLanes]
  never: started(DriveLane)
  values: {why: insufficient, hardware_profile: eco}
