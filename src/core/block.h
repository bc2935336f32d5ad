/* Finding things in an instance's block, raising errors and telling observers. */
#ifndef TW_CORE_BLOCK_H
#define TW_CORE_BLOCK_H

#include <tickwood/instance.h>
#include <tickwood/node.h>

/* Hints for the tick loop; the code means the same without them. */
#if defined(__GNUC__) && !defined(__OPTIMIZE_SIZE__)
#define TW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TW_INLINE static inline __attribute__((always_inline))
#define TW_NOINLINE __attribute__((noinline))
#else
#define TW_UNLIKELY(condition) (condition)
#define TW_INLINE static inline
#define TW_NOINLINE
#endif

/* A build for size leaves out the shortcuts, and takes the general way each time. */
#ifdef __OPTIMIZE_SIZE__
enum { TW_TAKES_SHORTCUTS = false };
#else
enum { TW_TAKES_SHORTCUTS = true };
#endif

/* A freestanding compiler needs these too, so every firmware has them. */
#if __STDC_HOSTED__
#include <string.h>
#else
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
#endif

#define TW_ALIGNED(size) (((size) + 7U) / 8U * 8U)

static inline tw_slot *tw_slot_of(const tw_instance *instance, tw_entry entry) {
    return (tw_slot *)tw_block_at(instance, 0) + entry;
}

static inline tw_entry tw_operand_entry(const tw_program *program, tw_operand operand) {
    tw_entry entry = operand / (uint32_t)sizeof(tw_slot);
    return !(operand & TW_IN_CONSTANTS) && entry < program->entry_count ? entry : TW_NO_ENTRY;
}

/* Adds a duration to a time, stopping at TW_NEVER. */
static inline int64_t tw_later(int64_t time, int64_t duration) {
    return duration == TW_NEVER || (time > 0 && duration > TW_NEVER - time) ? TW_NEVER
                                                                            : time + duration;
}

/* It wraps around, so that no two times can overflow. */
static inline int64_t tw_minus(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a - (uint64_t)b);
}

/* Records why a call returns false, unless an earlier error of this tick holds the place. */
void tw_note(tw_instance *instance, tw_error error, tw_entry entry, uint32_t port, tw_type wanted);
/* The same, and it fails the callback that is being called. Returns false. */
bool tw_raise(tw_instance *instance, tw_error error, tw_entry entry, uint32_t port, tw_type wanted);
bool tw_raise_plain(tw_instance *instance, tw_error error);

static inline void tw_forget_fault(tw_instance *instance) {
    instance->faulted = false;
    instance->fault.error = TW_OK;
}

/* `detail` is the event's status, cause or entry. */
static inline void tw_notify(const tw_instance *instance, tw_event_kind kind,
                             const tw_record *record, uint32_t detail) {
    if (instance->observers)
        instance->observers->broadcast(instance, kind, record, detail);
}

#endif
