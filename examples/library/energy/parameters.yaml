nodes:
  UpdateBatteryState: {fraction: "{charge}"}  # without this it listens to battery_status
  WakeLidar: {wake_up_msec: 300}
  SaveEnergy: {wake_up_msec: 0}
