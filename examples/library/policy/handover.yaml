name: a doubtful policy hands over to the classic controller within the tick
tree: steer.xml
ticks: 8
period_ms: 1
blackboard: {x: 4.0, y: 4.5, qz: 0.0, qw: 1.0, goal_x: 6.0, goal_y: 5.0}
events:
  - {tick: 3, set: {goal_x: 2.0}}   # behind the robot, where the policy has never seen one
  - {tick: 5, set: {goal_x: 6.0}}
  - {tick: 7, set: {goal_x: 20.0}}  # outside the office, so the policy is not even asked
expect:
  at:
    - {tick: 2, holds: succeeded(LearnedDrive)}
    - {tick: 3, holds: failed(Sure) && succeeded(ClassicDrive)}
    - {tick: 5, holds: succeeded(LearnedDrive)}
    - {tick: 7, holds: failed(InOffice) && succeeded(ClassicDrive)}
  always: succeeded(LearnedDrive) || succeeded(ClassicDrive)
  never: succeeded(LearnedDrive) && succeeded(ClassicDrive)
