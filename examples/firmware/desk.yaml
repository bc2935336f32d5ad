# The readings that main.c's sensor gives.
period_ms: 10
blackboard: {distance_mm: 900}
events:
  - {tick: 4, set: {distance_mm: 450}}
  - {tick: 5, set: {distance_mm: 250}}
  - {tick: 7, set: {distance_mm: 400}}
  - {tick: 9, set: {distance_mm: 900}}
