# The built-in office, with a door that ignores the first request.
door: {ignores: 1}
obstacles: []
