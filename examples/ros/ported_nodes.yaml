# Custom Nav2 nodes that only copied ports to messages and back. docs/serve.md goes through them.
Reverse:
  action: nav2_msgs/action/BackUp
  action_name: backup
  ports:
    distance: {field: goal.target.x, required: true}
    speed: {field: goal.speed, default: 0.1}
    time_allowance: {field: goal.time_allowance, default: 10}

IsCharged:
  subscribe: sensor_msgs/msg/BatteryState
  topic_name: battery_status
  max_age_msec: 3000
  ports:
    at_least: {type: float64, default: 0.3}
  condition: message.percentage >= at_least
