/* What a swapper's two threads share. All that allocates or frees is on the offering one, and they
 * hand over through `stage`. */
#ifndef TW_HOST_SWAP_H
#define TW_HOST_SWAP_H

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "compile/courier.h"
#include "host/swap_plan.h"

typedef enum tw_offer_stage {
    TW_OFFER_QUIET,
    TW_OFFER_ERRAND, /* the ticking thread is to work on the chore */
    TW_OFFER_READY,
    TW_OFFER_CLOSED
} tw_offer_stage;

typedef enum tw_offer_verdict {
    TW_OFFER_TOO_LATE,
    TW_OFFER_SWAPPED,
    TW_OFFER_MISFIT,
    TW_OFFER_UNSTOPPED
} tw_offer_verdict;

/* The program that runs, or an earlier one whose constants entries still hold. */
typedef struct tw_kept_program {
    struct tw_kept_program *next;
    tw_program *program;
} tw_kept_program;

typedef struct tw_offer {
    const tw_source *source;
    tw_load_options options;
    tw_program *program;
    tw_kept_program *keeper; /* in the program's arena */
    tw_swap swap;
    tw_swap_plan plan;
    size_t prepared; /* how many followers have been asked */
    bool is_ready;
    tw_offer_verdict verdict;
    uint32_t culprit; /* an old entry or node */
} tw_offer;

struct tw_swapper {
    const tw_allocator *allocator;
    const tw_program *first_program;
    tw_instance *first; /* it has the first part of the pool */
    tw_instance *instance;
    tw_kept_program *programs; /* all but the first, from the newest */
    uint32_t version;
    tw_root_numbers roots;
    tw_value level; /* of autonomy, for a version that follows one without gates */
    tw_swap_follower followers[TW_MOST_FOLLOWERS];
    size_t follower_count;
    tw_offer offer;

    pthread_mutex_t turn; /* from the start of an offer to its end */
    _Atomic tw_offer_stage stage;
    tw_chore *chore; /* NULL once it is done */
    void *chore_context;
    sem_t answered;
    int descriptor;
    atomic_uint rings;
    unsigned rings_read;
};

/* From any thread but the ticking one: whether the source compiles. Nothing is swapped. */
bool tw_swapper_check(tw_swapper *swapper, const tw_source *source, const tw_load_options *options);

/* On the ticking thread: answers the offer that is ready, and lets what it has halted start again.
 */
void tw_turn_down(tw_swapper *swapper, tw_offer_verdict why, tw_offer_stage next);

#endif
