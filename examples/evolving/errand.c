/* A world with a sensor. A delivery needs 35% of the battery, and charging takes long.
 *
 *     build/tickwood evolve examples/evolving/errand.yaml --from examples/evolving/errand.xml \
 *         -o errand.xml --plugin build/examples/liberrand.so
 */
#include <stdlib.h>

#include <tickwood/evolve.h>
#include <tickwood/plugin.h>

typedef struct robot {
    double battery;
    bool has_delivered;
} robot;

static tw_status charge(tw_node *node) {
    robot *r = tw_context(node);
    r->battery += 5;
    return r->battery < 100 ? TW_RUNNING : TW_SUCCESS;
}

/* A robot that sets out with too little is stranded. */
static tw_status deliver(tw_node *node) {
    robot *r = tw_context(node);
    if (r->battery < 35)
        return tw_fail(node, "the battery is flat");
    r->has_delivered = true;
    return TW_SUCCESS;
}

static void begin(void *context, uint64_t seed) {
    *(robot *)context = (robot){.battery = 100 * tw_random_fraction(&seed)};
}

static void sense(void *context, tw_value *values) {
    values[0] = tw_real(((robot *)context)->battery);
}

static double progress(void *context) {
    return ((robot *)context)->has_delivered;
}

TW_PLUGIN(registry) {
    static const char *const entries[] = {"battery"};
    robot *r = calloc(1, sizeof *r);
    return r && tw_add_cleanup(registry, free, r) && tw_add_action(registry, "Charge", charge, r) &&
           tw_add_action(registry, "Deliver", deliver, r) &&
           tw_add_evolve_world(registry, &(tw_evolve_world){.context = r,
                                                            .begin = begin,
                                                            .progress = progress,
                                                            .sense = sense,
                                                            .entries = entries,
                                                            .entry_count = TW_COUNT(entries)});
}
