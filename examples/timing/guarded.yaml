overhead: 1us
nodes:
  IsBumperFree: {tick: 20us}
  IsWayClear: {tick: 80us, latency: 0ms}
  Drive: {tick: 2ms, halt: 5ms, stop: 50ms}
