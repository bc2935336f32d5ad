# The built-in office, where a trolley and then a visitor get in the way.
robot: {at: reception}
battery: {percent: 80}
signals:
  cargo_loaded: {}
  user_present: {at: kitchen, after: 5}
