/* The Cyclone transport's server, against a client that is put together by hand. */
#include <setjmp.h>
#include <stdarg.h>

#include "dds/wire.h"
#include "ros/transport/cyclone/cyclone.h"

#include <cmocka.h>

enum { PATIENCE_MS = 60000 };

/* The opening, the client 0x0807060504030201, and the number 9. */
#define LITTLE_HEADER "\0\1\0\0\1\2\3\4\5\6\7\10\11\0\0\0\0\0\0\0"
#define BIG_HEADER "\0\0\0\0\10\7\6\5\4\3\2\1\0\0\0\0\0\0\0\11"
#define BODY "\1\0\0\0\0\0\0\0"

static tw_transport *transport;
static port server;
static dds_entity_t writer;
static const struct ddsi_sertype *request_type;

static dds_entity_t make_half(bool is_writer) {
    dds_entity_t participant = ((tw_cyclone *)transport)->participant;
    const struct ddsi_sertype *reply_type = NULL;
    dds_entity_t topic =
        is_writer
            ? tw_raw_topic(participant, "rq/a/echoRequest",
                           "rcl_interfaces::srv::dds_::GetParameterTypes_Request_", &request_type)
            : tw_raw_topic(participant, "rr/a/echoReply",
                           "rcl_interfaces::srv::dds_::GetParameterTypes_Response_", &reply_type);
    dds_qos_t *qos = tw_cyclone_qos((tw_qos){.depth = 10}, "other=1;clientid=by.hand;");
    dds_entity_t made =
        (is_writer ? dds_create_writer : dds_create_reader)(participant, topic, qos, NULL);
    dds_delete_qos(qos);
    assert_true(made > 0);
    return made;
}

/* Within one participant a sample is delivered as it is written. */
static tw_sample request(const char *bytes, size_t size) {
    tw_raw *raw = tw_raw_make(request_type, size);
    memcpy(raw->bytes, bytes, size);
    assert_int_equal(tw_raw_write(writer, raw), 0);
    tw_raw_release(raw);
    tw_sample sample;
    assert_true(transport->take(server.endpoint, &sample));
    return sample;
}

static void expect_reply(dds_entity_t reader) {
    static const char wanted[] = LITTLE_HEADER "\3\0\0\0ok";
    tw_raw *reply = NULL;
    for (int i = 0; i < PATIENCE_MS && !(reply = tw_raw_take(reader, &(dds_sample_info_t){0})); i++)
        dds_sleepfor(DDS_MSECS(1));
    assert_non_null(reply);
    assert_int_equal(reply->size, sizeof wanted);
    assert_memory_equal(reply->bytes, wanted, sizeof wanted);
    tw_raw_release(reply);
}

static void reply_before_there_is_a_reader(dds_duration_t delay) {
    tw_sample sample = request(LITTLE_HEADER BODY, 28);
    assert_int_equal(peers_of(&server).count, 0);
    assert_true(send_text(&server, "ok", &sample.request, NULL));
    dds_sleepfor(delay);
    expect_reply(make_half(false));
}

static void a_reply_waits_for_the_clients_reader(void **state) {
    (void)state;
    reply_before_there_is_a_reader(0);
}

static void a_reader_that_comes_very_late_still_gets_the_reply(void **state) {
    (void)state;
    reply_before_there_is_a_reader(DDS_MSECS(200));
}

static void a_big_endian_header_is_read(void **state) {
    (void)state;
    dds_entity_t reader = make_half(false);
    tw_sample sample = request(BIG_HEADER BODY, 28);
    assert_int_equal(sample.size, 12);
    assert_memory_equal(sample.bytes, "\0\0\0\0" BODY, 12);
    assert_int_equal(sample.request.sequence, 9);
    assert_true(send_text(&server, "ok", &sample.request, NULL));
    expect_reply(reader);
}

static void a_request_without_a_whole_header_is_dropped(void **state) {
    (void)state;
    for (size_t size = 4; size < 20; size++)
        assert_null(request(LITTLE_HEADER, size).bytes);
}

static void ignore_log(void *context, tw_log_level level, const char *text) {
    (void)context, (void)level, (void)text;
}

static int start(void **state) {
    (void)state;
    transport = tw_open_transport(
        &(tw_transport_options){.node_name = "n", .node_namespace = "/", .log = ignore_log}, NULL);
    if (!transport || !open_port(&server, transport, TW_SERVER, "/a/echo", NULL, (tw_qos){0}, NULL))
        return -1;
    writer = make_half(true);
    return 0;
}

static int end(void **state) {
    (void)state;
    close_port(&server);
    transport->finish(transport, FINISH_PATIENCE);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_reply_waits_for_the_clients_reader, start, end),
        cmocka_unit_test_setup_teardown(a_reader_that_comes_very_late_still_gets_the_reply, start,
                                        end),
        cmocka_unit_test_setup_teardown(a_big_endian_header_is_read, start, end),
        cmocka_unit_test_setup_teardown(a_request_without_a_whole_header_is_dropped, start, end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
