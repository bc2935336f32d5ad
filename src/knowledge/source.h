/* Where facts are kept: files in an embedded store, or an endpoint. The ticking threads and the
 * working ones meet only here. */
#ifndef TW_KNOWLEDGE_SOURCE_H
#define TW_KNOWLEDGE_SOURCE_H

#include <tickwood/executor.h>
#include <tickwood/worker.h>

#include "compile/arena.h"
#include "knowledge/journal.h"

/* It lasts until the registry and every request are done with it. */
typedef struct tw_knowledge_source {
    atomic_uint holders;
    atomic_uint_least64_t *version; /* the next, or that of `sibling` */
    atomic_uint_least64_t changes;
    struct tw_knowledge_source *sibling;
    tw_arena arena;
    const tw_redland_module *redland;
    tw_graph *store;
    tw_journal *journal;
    TW_VECTOR(const char *) files;
    uint64_t loaded_version;
    const tw_sparql_module *sparql;
    tw_endpoint endpoint;
} tw_knowledge_source;

/* These are NULL where the module is missing, and `fault` then says what to install. */
const tw_redland_module *tw_need_redland(char *fault, size_t size);
const tw_sparql_module *tw_need_sparql(char *fault, size_t size);

/* An empty one, for the caller to fill in; NULL without memory. */
tw_knowledge_source *tw_create_knowledge_source(void);
void tw_release_knowledge_source(tw_knowledge_source *source);
/* From now on, an update through either counts as a change of both. */
void tw_count_changes_with(tw_knowledge_source *source, tw_knowledge_source *sibling);
/* Replaces the store with what the files hold. No request may be under way. */
bool tw_load_facts(tw_knowledge_source *source, tw_reply *reply);

/* An errand, shared by the node that asked and the thread that works. */
typedef struct tw_request {
    tw_task task;
    tw_errand errand;
    tw_knowledge_source *source;
    tw_waker *waker;
    atomic_uint holders;
    atomic_bool is_done;
    uint64_t version; /* the source's, when it was made */
    /* In the tree's steady time: when it was made, and once it is done, when that was. */
    int64_t time;
    int64_t made_at; /* by tw_errand_clock */
} tw_request;

/* NULL without memory. */
tw_request *tw_make_request(tw_node *node, tw_knowledge_source *source);
/* One that is in trouble already, or has no threads to go to, is done when this returns. */
void tw_send_request(tw_node *node, tw_request *request, tw_threads threads, int64_t timeout);
/* Cancels and forgets it. Takes a pointer to NULL. */
void tw_drop_request(tw_request **request);

#endif
