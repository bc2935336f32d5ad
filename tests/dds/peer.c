/* A node for the tests to start: peer TRANSPORT JOB [TEXT] [--whole-network | --stay]
 *
 *   serve    answers /echo with the request, and prints it
 *   call     prints the reply of /echo to the text, once there is a server
 *   listen   prints what comes on /news
 *   tell     publishes the text on /news once there is a subscriber, and ends at once; with
 *            --stay it waits for the end of its input, and publishes "goodbye" as it ends
 *
 * It first prints that it is ready, and also ends when its input does. */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "dds/wire.h"

static bool await_news(const port *own) {
    struct pollfd watched[] = {{.fd = own->bell, .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
    return poll(watched, 2, -1) > 0 && await_bell(own, 0);
}

/* Returns whether there was any. */
static bool print_samples(const port *own) {
    bool any = false;
    for (tw_sample sample; own->transport->take(own->endpoint, &sample); any = true) {
        const char *text = text_of(own, &sample);
        printf("%.80s\n", text ? text : "(dropped)");
        if (text && own->role == TW_SERVER)
            send_text(own, text, &sample.request, NULL);
    }
    return any;
}

static void work(const port *own, const char *text) {
    bool has_to_send = own->role == TW_PUBLISHER || own->role == TW_CLIENT;
    const char *trouble = NULL;
    do {
        tw_peers peers = peers_of(own);
        if (peers.trouble && peers.trouble != trouble)
            printf("trouble: %s\n", peers.trouble);
        trouble = peers.trouble;
        if (has_to_send && peers.count) {
            has_to_send =
                !send_text(own, text, own->role == TW_CLIENT ? &(tw_request_id){0} : NULL, NULL);
            if (own->role == TW_PUBLISHER)
                return;
        }
        if (print_samples(own) && own->role == TW_CLIENT)
            return;
    } while (await_news(own));
}

int main(int count, char **arguments) {
    static const char *const jobs[] = {"tell", "listen", "call", "serve"};
    tw_role role = TW_PUBLISHER;
    while (count > 2 && role <= TW_SERVER && strcmp(arguments[2], jobs[role]) != 0)
        role++;
    if (count < 3 || role > TW_SERVER)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    tw_ros_error error;
    port own;
    tw_transport *transport = open_transport(
        arguments[1], jobs[role], !strcmp(arguments[count - 1], "--whole-network"), &error);
    if (!transport || !open_port(&own, transport, role, role >= TW_CLIENT ? "/echo" : "/news", NULL,
                                 (tw_qos){0}, &error)) {
        fprintf(stderr, "error: %s\n", error.text);
        return 1;
    }
    printf("ready on %s\n", transport->name);
    work(&own, count > 3 ? arguments[3] : "");
    if (!strcmp(arguments[count - 1], "--stay") && getchar() == EOF)
        send_text(&own, "goodbye", NULL, NULL);
    transport->finish(transport, FINISH_PATIENCE);
    return 0;
}
