/* A violation as a scenario. */
#ifndef TW_VERIFY_COUNTEREXAMPLE_H
#define TW_VERIFY_COUNTEREXAMPLE_H

#include "scenario/writer.h"
#include "verify/space.h"

/* Every counterexample's file starts with "# " and this. */
#define TW_COUNTEREXAMPLE_HEADING "A counterexample from `tickwood verify`"

typedef struct tw_counterexample {
    tw_sketch sketch;
    const char *obstacle; /* NULL, or why a run of it cannot do what the witness does */
} tw_counterexample;

/* It is in the arena, which must have an escape. The witness must have a tick. */
tw_counterexample tw_make_counterexample(tw_arena *arena, const tw_program *program,
                                         const tw_surroundings *surroundings,
                                         const tw_witness *witness, const char *property);

/* The witness's tick that is played at this index, which is past its end in the second lap. */
static inline const tw_witness_tick *tw_unrolled_tick(const tw_witness *witness, uint32_t index) {
    return &witness
                ->ticks[index < witness->tick_count ? index
                                                    : index - witness->tick_count + witness->loop];
}

#endif
