name: tools are found by their superclass, and the mug is left alone
tree: tidy.xml
parameters: parameters.yaml
ticks: 3
mocks: {Fetch: SUCCESS}
expect:
  order: [Fetch, Fetch]
  at:
    - {tick: 1, values: {tool: "http://example.org/workshop#driver_2"}}
    - {tick: 2, values: {tool: "http://example.org/workshop#wrench_13"}}
    - {tick: 3, values: {why: no_match}}
