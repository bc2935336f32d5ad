nodes:
  Blend: {topic_name: cmd_vel, max_linear_speed: 1, commanded: "{sent}", reason: "{why}"}
