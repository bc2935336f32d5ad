name: a retry gives up after three tries
tree: ../retry.xml
mocks: {Dock: FAILURE, Reverse: SUCCESS}
expect:
  status: FAILURE
  calls: [Script, Dock, Reverse, Dock, Reverse, Dock]
  values: {tries: 3}
