builtin_interfaces/Time status_stamp
int8 state  # 0 not ready, 1 ready, 2 running
string action
string[] specialized_arguments
string node_name
