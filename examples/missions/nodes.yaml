# The nodes that are this robot's own. Each is a generic ROS node with a name and defaults.

IsCargoLoaded:
  description: Whether the tray's switch is pressed.
  subscribe: std_msgs/msg/Bool
  topic_name: cargo_loaded
  condition: message.data

WaitForDoorOrUser:
  description: Waits for somebody to come for the parcel. Fails after that many seconds.
  action: nav2_msgs/action/Wait
  action_name: user_present/wait
  ports:
    timeout: {field: goal.time, default: 30}

NotifyArrival:
  publish: std_msgs/msg/String
  topic_name: announcements
  ports:
    text: {field: message.data, default: Your delivery has arrived.}

CallOperator:
  publish: std_msgs/msg/String
  topic_name: operator
  ports:
    text: {field: message.data, required: true}

SafeStop:
  description: Commands a speed of zero.
  publish: geometry_msgs/msg/Twist
  topic_name: cmd_vel

ObserveArea:
  description: Looks all the way round, within that many seconds.
  action: nav2_msgs/action/Spin
  action_name: spin
  goal.target_yaw: 6.2832
  ports:
    duration: {field: goal.time_allowance, default: 10}

AlignToDockMarker:
  description: Whether the dock's marker is in view, and straight ahead.
  subscribe: geometry_msgs/msg/PoseStamped
  topic_name: detected_dock_pose
  condition: message.pose.position.y > -0.05 && message.pose.position.y < 0.05

ApproachDockSlowly:
  action: nav2_msgs/action/DriveOnHeading
  action_name: drive_on_heading
  goal.speed: 0.1
  goal.time_allowance: 15
  ports:
    distance: {field: goal.target.x, default: 0.7}

IsCharging:
  description: Whether the battery is charging, or full on the charger.
  subscribe: sensor_msgs/msg/BatteryState
  topic_name: battery_status
  condition: message.power_supply_status == 1 || message.power_supply_status == 4

RequestDoorOpen:
  description: Asks the door to open. Only IsDoorOpen says whether it has.
  service: std_srvs/srv/Trigger
  service_name: door/open

IsDoorOpen:
  subscribe: std_msgs/msg/Bool
  topic_name: door/is_open
  condition: message.data
