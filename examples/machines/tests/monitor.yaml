name: a monitor halts the action, whenever the drill gets hot
tree: ../monitor.xml
ticks: 40
mocks: {Retract: [RUNNING, SUCCESS]}
random:
  mocks: {Bore: [{result: RUNNING, times: 8}, SUCCESS, FAILURE]}
  ranges: {temperature: {min: 20, max: 100}}
expect:
  never: "{temperature >= 80} && running(Bore) && !halted(Bore)"
  always: halted(Bore) -> succeeded(Work->MakeSafe)
