name: a retry ends with the first try that succeeds
tree: ../retry.xml
mocks: {Dock: [FAILURE, RUNNING, SUCCESS], Reverse: SUCCESS}
expect:
  status: SUCCESS
  values: {tries: 2}
