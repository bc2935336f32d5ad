# MoveIt 2's MoveGroup action as two tree nodes. docs/ros.md explains the file.

MoveToPose:
  description: Plans and moves so that a link reaches a pose.
  action: moveit_msgs/action/MoveGroup
  action_name: move_action
  condition: result.error_code.val == 1 # SUCCESS
  goal.request.allowed_planning_time: 5
  goal.planning_options:
    planning_scene_diff: {is_diff: true, robot_state: {is_diff: true}}
  goal.request.start_state.is_diff: true
  goal.request.goal_constraints:
    - position_constraints:
        - weight: 1
          constraint_region: # a sphere of 1 mm
            primitives: [{type: 2, dimensions: [0.001]}]
            primitive_poses: [{}]
      orientation_constraints:
        - weight: 1
          absolute_x_axis_tolerance: 0.01
          absolute_y_axis_tolerance: 0.01
          absolute_z_axis_tolerance: 0.01
  ports:
    group: {field: goal.request.group_name, required: true}
    link:
      required: true
      field:
        - goal.request.goal_constraints[0].position_constraints[0].link_name
        - goal.request.goal_constraints[0].orientation_constraints[0].link_name
    frame:
      default: world
      field:
        - goal.request.goal_constraints[0].position_constraints[0].header.frame_id
        - goal.request.goal_constraints[0].orientation_constraints[0].header.frame_id
    position:
      required: true
      field: goal.request.goal_constraints[0].position_constraints[0].constraint_region.primitive_poses[0].position
    orientation:
      required: true
      field: goal.request.goal_constraints[0].orientation_constraints[0].orientation
    speed:
      default: 0.1
      description: A fraction of the joints' limits.
      field: [goal.request.max_velocity_scaling_factor, goal.request.max_acceleration_scaling_factor]
    state: feedback.state
    error_code: result.error_code.val

MoveToJoints:
  description: Plans and moves to joint positions.
  action: moveit_msgs/action/MoveGroup
  action_name: move_action
  condition: result.error_code.val == 1
  goal.request.allowed_planning_time: 5
  goal.planning_options:
    planning_scene_diff: {is_diff: true, robot_state: {is_diff: true}}
  goal.request.start_state.is_diff: true
  goal.request.goal_constraints: [{}]
  ports:
    group: {field: goal.request.group_name, required: true}
    joints:
      required: true
      field: goal.request.goal_constraints[0].joint_constraints
    speed:
      default: 0.1
      field: [goal.request.max_velocity_scaling_factor, goal.request.max_acceleration_scaling_factor]
    error_code: result.error_code.val
