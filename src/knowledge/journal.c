#include "knowledge/journal.h"

#include <pthread.h>
#include <sys/queue.h>

#include "compile/map.h"
#include "host/state.h"
#include "host/waiting.h"
#include "knowledge/nodes.h"

enum { BUCKETS = 4096 };
/* A stored format. */
enum { END = 0, RETRACTS = 1, ADDS = 2, CLEARS = 4 };

typedef struct change {
    TAILQ_ENTRY(change) in_order;
    struct change *earlier; /* in its bucket */
    unsigned kind;
    size_t size;
    char statement[];
} change;

struct tw_journal {
    pthread_mutex_t lock; /* workers write, and the ticking thread saves */
    TAILQ_HEAD(changes, change) all;
    change *latest[BUCKETS]; /* by subject and property */
};

tw_journal *tw_create_journal(void) {
    tw_journal *journal = calloc(1, sizeof *journal);
    if (journal) {
        tw_init_mutex(&journal->lock);
        TAILQ_INIT(&journal->all);
    }
    return journal;
}

void tw_destroy_journal(tw_journal *journal) {
    if (!journal)
        return;
    for (change *at = TAILQ_FIRST(&journal->all), *next; at; at = next) {
        next = TAILQ_NEXT(at, in_order);
        free(at);
    }
    pthread_mutex_destroy(&journal->lock);
    free(journal);
}

/* Of a statement's first two IRIs. */
static size_t property_size(const char *statement) {
    size_t subject = strcspn(statement, ">");
    return statement[subject] ? subject + 2 + strcspn(statement + subject + 1, ">") : subject;
}

/* Drops what the new change makes void, so that a value which is replaced at every tick takes one
 * place. True if it only undoes an assertion, and so needs no place itself. */
static bool drop_overtaken(tw_journal *journal, change **at, const change *new, size_t property) {
    while (new->kind != ADDS &&*at) {
        change *old = *at;
        bool is_undone =
            new->kind == RETRACTS && old->kind == ADDS && !strcmp(old->statement, new->statement);
        if (!is_undone &&
            !(new->kind &CLEARS && !strncmp(old->statement, new->statement, property))) {
            at = &old->earlier;
            continue;
        }
        *at = old->earlier;
        TAILQ_REMOVE(&journal->all, old, in_order);
        free(old);
        if (is_undone)
            return true;
    }
    return false;
}

static void note_change(tw_errand *errand) {
    tw_journal *journal = errand->journal;
    size_t size = strlen(errand->text);
    change *new = malloc(sizeof *new + size + 1);
    if (!new) {
        tw_report_no_memory(&errand->reply);
        return;
    }
    new->kind = (errand->adds ? ADDS : RETRACTS) | (errand->clears ? CLEARS : 0);
    new->size = size;
    memcpy(new->statement, errand->text, size + 1);
    size_t property = property_size(errand->text);
    change **latest = &journal->latest[tw_hash(TW_HASH_START, errand->text, property) % BUCKETS];
    pthread_mutex_lock(&journal->lock);
    if (drop_overtaken(journal, latest, new, property)) {
        free(new);
    } else {
        new->earlier = *latest;
        *latest = new;
        TAILQ_INSERT_TAIL(&journal->all, new, in_order);
    }
    pthread_mutex_unlock(&journal->lock);
}

void tw_keep_journal(tw_journal *journal, tw_errand *errand) {
    errand->journal = journal;
    errand->note_change = note_change;
}

/* The embedded store of the program's record with this number, or NULL. */
static tw_knowledge_source *store_at(const tw_program *program, uint32_t number) {
    const tw_behavior *behavior = number ? program->records[number].behavior : NULL;
    if (!behavior || behavior->halt != tw_halt_knowledge_node)
        return NULL;
    tw_knowledge_source *source = ((const tw_kb_type *)behavior->context)->source;
    return source && source->store ? source : NULL;
}

/* A store goes by its first node, since the files may be in another folder by the time of a resume.
 */
static bool is_first_user(const tw_program *program, uint32_t number) {
    uint32_t first = 1;
    while (store_at(program, first) != store_at(program, number))
        first++;
    return first == number;
}

static void put_journal(tw_writer *out, tw_journal *journal, uint32_t number) {
    pthread_mutex_lock(&journal->lock);
    if (!TAILQ_EMPTY(&journal->all)) {
        tw_put_number(out, number);
        for (const change *at = TAILQ_FIRST(&journal->all); at; at = TAILQ_NEXT(at, in_order)) {
            tw_put_number(out, at->kind);
            tw_put_sized(out, at->statement, at->size + 1);
        }
        tw_put_number(out, END);
    }
    pthread_mutex_unlock(&journal->lock);
}

size_t tw_save_journals(void *context, const tw_program *program, void *bytes, size_t capacity) {
    (void)context;
    tw_writer out = {.data = bytes, .capacity = capacity};
    for (uint32_t number = 1; number < program->record_count; number++) {
        const tw_knowledge_source *source = store_at(program, number);
        if (source && is_first_user(program, number))
            put_journal(&out, source->journal, number);
    }
    return out.size;
}

static void take_journal(tw_reader *in, tw_knowledge_source *source, bool applies) {
    for (uint64_t kind; (kind = tw_take_number(in, ADDS | CLEARS)) != END;) {
        tw_bytes statement = tw_take_sized(in);
        tw_errand errand = {.text = (char *)statement.data,
                            .is_update = true,
                            .adds = kind & ADDS,
                            .clears = kind & CLEARS,
                            .deadline = TW_NEVER,
                            .version = source->version};
        tw_keep_journal(source->journal, &errand);
        bool is_text = statement.size && !statement.data[statement.size - 1];
        if (is_text && applies)
            source->redland->run(source->store, &errand);
        if (!is_text || errand.reply.trouble)
            tw_refuse_bytes(in, "one of its facts cannot be stored", NULL);
    }
}

const char *tw_restore_journals(void *context, const tw_program *program, const void *bytes,
                                size_t size, bool applies) {
    (void)context;
    tw_reader in = {.next = bytes, .end = (const unsigned char *)bytes + size};
    while (in.next < in.end) {
        tw_knowledge_source *source =
            store_at(program, (uint32_t)tw_take_number(&in, program->record_count - 1));
        if (!source)
            return "it has facts for a node that now has no embedded store";
        take_journal(&in, source, applies);
    }
    return in.fault;
}
