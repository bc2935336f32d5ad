#include "knowledge/source.h"

#include "core/block.h"
#include "host/module.h"

const tw_redland_module *tw_need_redland(char *fault, size_t size) {
    static const tw_module module = {"the Redland module", "libtickwood_redland.so", "tw_redland",
                                     "install Redland's Rasqal (the package librasqal3-dev)"};
    return tw_load_module(&module, fault, size);
}

const tw_sparql_module *tw_need_sparql(char *fault, size_t size) {
    static const tw_module module = {
        "the SPARQL client", "libtickwood_sparql.so", "tw_sparql",
        "install libcurl (the package libcurl4-gnutls-dev or libcurl4-openssl-dev)"};
    return tw_load_module(&module, fault, size);
}

tw_knowledge_source *tw_create_knowledge_source(void) {
    tw_knowledge_source *source = calloc(1, sizeof *source);
    if (source) {
        source->holders = 1;
        source->version = &source->changes;
        source->arena.allocator = &tw_libc_allocator;
    }
    return source;
}

static void close_store(tw_knowledge_source *source) {
    if (source->store)
        source->redland->close(source->store);
    source->store = NULL;
    tw_destroy_journal(source->journal);
    source->journal = NULL;
}

void tw_release_knowledge_source(tw_knowledge_source *source) {
    if (!source || --source->holders)
        return;
    close_store(source);
    tw_release_knowledge_source(source->sibling);
    tw_arena_free(&source->arena);
    free(source);
}

void tw_count_changes_with(tw_knowledge_source *source, tw_knowledge_source *sibling) {
    sibling->holders++;
    source->sibling = sibling;
    source->version = sibling->version;
}

bool tw_load_facts(tw_knowledge_source *source, tw_reply *reply) {
    close_store(source);
    ++*source->version;
    source->journal = tw_create_journal();
    source->store = source->redland->open();
    bool is_sound = (source->journal && source->store) || tw_report_no_memory(reply);
    for (uint32_t i = 0; is_sound && i < source->files.count; i++)
        is_sound = source->redland->load(source->store, source->files.items[i], reply);
    if (is_sound)
        source->loaded_version = *source->version;
    else
        close_store(source);
    return is_sound;
}

tw_request *tw_make_request(tw_node *node, tw_knowledge_source *source) {
    tw_request *request = calloc(1, sizeof *request);
    if (!request)
        return NULL;
    source->holders++;
    request->source = source;
    request->holders = 1;
    request->version = *source->version;
    request->time = tw_tick_time(node).steady;
    request->errand.version = source->version;
    tw_keep_journal(source->journal, &request->errand);
    return request;
}

static void release(tw_request *request) {
    if (--request->holders)
        return;
    tw_free_reply(&request->errand.reply);
    free(request->errand.text);
    tw_release_knowledge_source(request->source);
    free(request);
}

static void carry_out(tw_request *request) {
    const tw_knowledge_source *source = request->source;
    if (!tw_errand_goes_on(&request->errand))
        return;
    if (source->sparql)
        source->sparql->run(&source->endpoint, &request->errand);
    else if (source->store)
        source->redland->run(source->store, &request->errand);
    else
        tw_report_trouble(&request->errand.reply, TW_KB_UNREACHABLE,
                          "the files could not be read again");
}

static void work(tw_task *task) {
    tw_request *request = (tw_request *)task;
    carry_out(request);
    request->time += tw_errand_clock() - request->made_at;
    request->is_done = true;
    tw_wake(request->waker);
    tw_waker_release(request->waker);
    release(request);
}

void tw_send_request(tw_node *node, tw_request *request, tw_threads threads, int64_t timeout) {
    request->made_at = tw_errand_clock();
    request->errand.deadline = tw_later(request->made_at, timeout);
    if (threads.submit && !request->errand.reply.trouble) {
        request->task.run = work;
        request->waker = tw_waker_acquire(node);
        request->holders++;
        if (threads.submit(threads.context, &request->task))
            return;
        request->holders--;
        tw_waker_release(request->waker);
        tw_report_trouble(&request->errand.reply, TW_KB_UNREACHABLE, "the threads refused it");
    }
    carry_out(request);
    request->is_done = true;
}

void tw_drop_request(tw_request **request) {
    if (!*request)
        return;
    (*request)->errand.is_cancelled = true;
    release(*request);
    *request = NULL;
}
