#include "ros/support/asking.h"

tw_call start_asking(robot_rig *rig, const char *service, const char *type, const char *literal) {
    tw_client *client = tw_ros_client(rig->ros, service, type, NULL);
    assert_non_null(client);
    tw_message request =
        robot_rig_message(rig, tw_message_type_name(tw_request_type(client)), literal);
    tw_call call = tw_call_start(client, request, (tw_patience){0});
    tw_message_release(request);
    robot_rig_idle(rig, 2 * RIG_PERIOD);
    return call;
}

tw_message reply_to(robot_rig *rig, const char *service, const char *type, const char *literal) {
    tw_answer answer = tw_call_answer(rig->ros, start_asking(rig, service, type, literal));
    assert_int_equal(answer.outcome, TW_SUCCEEDED);
    return answer.message;
}
