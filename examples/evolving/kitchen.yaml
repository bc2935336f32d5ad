# Bring the soup to the terrace, though one action in five fails.
world:
  domain: kitchen-domain.pddl
  problem: kitchen-problem.pddl
  failure_rate: 0.2
attempts: 20
period_ms: 1000

population: 100
generations: 50
