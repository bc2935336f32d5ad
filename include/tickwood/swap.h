/* Giving a running tree a new version, between two ticks. docs/live-edits.md says what goes on,
 * what is halted and what is kept. Not in firmware.
 *
 * Each version has a program and an instance of its own. The first pair stays the caller's, to be
 * destroyed after the swapper; the later ones are the swapper's. */
#ifndef TICKWOOD_SWAP_H
#define TICKWOOD_SWAP_H

#include <tickwood/checkpoint.h>
#include <tickwood/recorder.h>

typedef struct tw_swapper tw_swapper;

/* NULL without memory or descriptors. */
TW_API tw_swapper *tw_swapper_create(tw_instance *first);
/* Shuts down and frees the later versions. No offer may be under way. Takes NULL. */
TW_API void tw_swapper_destroy(tw_swapper *swapper);

/* For the ticking thread. An executor does this for the `swapper` in its options. */

typedef enum tw_swap_news {
    TW_SWAP_NOTHING,
    TW_SWAP_WAITING, /* for removed nodes to stop; go on ticking or polling */
    TW_SWAP_DONE,    /* there is a new tw_swapper_instance */
    TW_SWAP_FAILED   /* a halt raised an error, and so halted the tree; tw_last_fault says why */
} tw_swap_news;

/* Call it before each tick. */
TW_API tw_swap_news tw_swapper_step(tw_swapper *swapper, tw_time now);
/* The one to tick. */
TW_API tw_instance *tw_swapper_instance(const tw_swapper *swapper);
/* Readable when a step is wanted. Do not read or close it. */
TW_API int tw_swapper_descriptor(const tw_swapper *swapper);
/* After the last step: refuses the version that waits, and all later ones. Takes NULL. */
TW_API void tw_swapper_close(tw_swapper *swapper);

/* Offering a version. Offers from several threads take turns. */

typedef struct tw_swap_outcome {
    uint32_t version; /* that runs now; the first is 1 */
    /* Nodes of the new version, and then of the old. */
    uint32_t unchanged;
    uint32_t changed;
    uint32_t added;
    uint32_t removed;
    uint32_t halted;  /* leaves that were running */
    int64_t duration; /* of the step that swapped */
} tw_swap_outcome;

/* From any thread but the ticking one: compiles the source, and blocks until it has been swapped
 * in. False, after a diagnostic, if it is refused. `outcome` may be NULL, and so may `options`, for
 * those of the version that runs. The endpoints of ROS nodes are opened by the ticking thread, in
 * steps before the swap. */
TW_API bool tw_swapper_offer(tw_swapper *swapper, const tw_source *source,
                             const tw_load_options *options, tw_swap_outcome *outcome);

/* The same in halves that do not wait, for a host with one thread. After the first has succeeded,
 * step until the news is neither TW_SWAP_WAITING nor TW_SWAP_FAILED, and call the second. */
TW_API bool tw_swapper_prepare(tw_swapper *swapper, const tw_source *source,
                               const tw_load_options *options);
TW_API bool tw_swapper_finish(tw_swapper *swapper, tw_swap_outcome *outcome);

/* Whatever holds the instance, or keeps something by node or by entry, must follow a swap. */

typedef struct tw_swap {
    tw_instance *from; /* only its program may be looked at before `move` */
    tw_instance *to;
    /* By node of `to`: the node of `from` that it is, unchanged; or TW_NO_NODE. */
    const tw_node_id *old_nodes;
    const tw_load_options *options; /* for diagnostics */
} tw_swap;

/* Each callback may be NULL. */
typedef struct tw_swap_follower {
    /* On the offering thread, while `from` is being ticked. False refuses the version. */
    bool (*prepare)(void *context, const tw_swap *swap);
    /* On the ticking thread, once `to` has the state. `from` is not ticked again, and its observers
     * are not moved. */
    void (*move)(void *context, const tw_swap *swap);
    /* On the offering thread, after each `prepare`, whether or not `move` was called. */
    void (*release)(void *context);
    void *context;
} tw_swap_follower;

/* For `prepare`: reports the reason, and returns false. */
TW_API bool tw_refuse_swap(const tw_swap *swap, const char *reason);

enum { TW_MOST_FOLLOWERS = 16 };

/* Before the first offer. They are called in the order in which they were added. False past the
 * limit. */
TW_API bool tw_swapper_add_follower(tw_swapper *swapper, tw_swap_follower follower);

/* A recorder that is attached begins a new run with each version, from the state that it took over.
 * A saver goes on in the same file. */
TW_API tw_swap_follower tw_recorder_follower(tw_recorder *recorder);
TW_API tw_swap_follower tw_saver_follower(tw_saver *saver);

/* An entry's number from tw_find_entry or tw_port_entry, of whichever version, can be posted to for
 * as long as the tree runs. tw_read, tw_write and tw_entry_at take those of later versions too, but
 * those of the first only through this. */
static inline tw_entry tw_lasting_entry(tw_entry entry) {
    return entry | UINT32_C(1) << 31;
}

/* For a node that keeps something outside its state. Unlike tw_id and tw_instance_of, these stay
 * the same for as long as edits leave the node unchanged. The second is only to be compared. */
TW_API uint32_t tw_lasting_id(const tw_node *node);
TW_API const void *tw_lasting_instance(tw_node *node);

#endif
