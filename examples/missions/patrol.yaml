# The built-in office at night, and a battery that will not last the patrol.
battery: {percent: 55, drain_per_metre: 1, charge_per_minute: 60}
obstacles: []
