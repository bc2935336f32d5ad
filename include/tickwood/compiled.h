/* What the C that `tickwood compile` writes is built on. */
#ifndef TICKWOOD_COMPILED_H
#define TICKWOOD_COMPILED_H

#include <stdalign.h>

#include <tickwood/instance.h>
#include <tickwood/node.h>

/* The distance in bytes across this many records. */
#define TW_RECORDS(count) ((count) * (uint32_t)sizeof(tw_record))

/* The bytes of a pool that has this much room for values. */
#define TW_POOL_SIZE(room) ((room) + TW_POOL_HEADER_WORDS * sizeof(void *) + TW_POOL_ALIGNMENT)

/* What a program's tables took for granted about one node type. */
typedef struct tw_assumption {
    const char *name;
    const tw_behavior *behavior;
    uint32_t state_size;
    uint16_t memory_size;
    uint16_t flags;
    uint8_t shape;
    uint8_t proceeds_on;
    bool stops_slowly;
} tw_assumption;

/* A behavior may need less than it was given: its state is often smaller where pointers are. */
static inline bool tw_assumption_holds(const tw_assumption *assumed) {
    enum {
        FLAGS_THAT_MAY_DIFFER =
            TW_INSTANT | TW_PURE | TW_HAS_TIMER | TW_REMEMBERS_TIMER | TW_STEADY_TIMERS
    };
    const tw_behavior *actual = assumed->behavior;
    bool has_shape =
        assumed->shape < TW_SHAPE_CUSTOM
            ? actual->tick && (!actual->start || assumed->shape == TW_SHAPE_STATEFUL)
            : !actual->tick && (actual->shape ? actual->shape : +TW_SHAPE_CUSTOM) == assumed->shape;
    return has_shape && actual->state_size <= assumed->state_size &&
           actual->memory_size <= assumed->memory_size &&
           tw_timed_memory_size(actual) <= actual->memory_size &&
           !((actual->flags ^ assumed->flags) & ~FLAGS_THAT_MAY_DIFFER) &&
           actual->proceeds_on == assumed->proceeds_on &&
           (assumed->stops_slowly || !(actual->stopped || actual->wind_down));
}

#endif
