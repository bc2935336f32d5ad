int16 type  # 1 request, 2 response, 3 confirm, 4 reject, 5 feedback, 6 finish, 7 cancel
string node_id
string action
string[] arguments
bool success
float32 completion
string status
