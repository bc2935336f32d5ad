/* Inboxes on the heap. */
#include <tickwood/inbox.h>

#include "host/allocator.h"

/* The inbox follows this. */
typedef struct inbox_prefix {
    _Alignas(8) tw_allocator allocator; /* a copy, since the registry may go first */
} inbox_prefix;

tw_inbox *tw_inbox_create(const tw_program *program, const tw_inbox_options *options) {
    if (!program || (uint64_t)options->capacity * (options->content_size + 1ULL) > INT32_MAX)
        return NULL;
    const tw_allocator *allocator = tw_allocator_of(program);
    size_t size = TW_INBOX_SIZE(options->capacity, options->content_size);
    inbox_prefix *prefix = tw_resize(allocator, NULL, sizeof *prefix + size);
    if (!prefix)
        return NULL;
    prefix->allocator = *allocator;
    tw_inbox *inbox = tw_inbox_init(prefix + 1, size, options);
    if (!inbox)
        tw_resize(allocator, prefix, 0);
    return inbox;
}

void tw_inbox_destroy(tw_inbox *inbox) {
    if (!inbox)
        return;
    inbox_prefix *prefix = (inbox_prefix *)inbox - 1;
    tw_allocator allocator = prefix->allocator;
    tw_resize(&allocator, prefix, 0);
}
