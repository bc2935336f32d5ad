#include "cli/reload.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/loading.h"
#include "cli/message.h"
#include "cli/reload_files.h"
#include "compile/outline.h"
#include "host/supervisor.h"
#include "host/swap.h"
#include "host/waiting.h"

enum { MOST_NAMES = 5 };

struct tree_reloader {
    const command_line *line;
    const tw_registry *registry;
    const tw_tree_parameters *parameters; /* as they were at the start */
    tw_load_options options;

    pthread_mutex_t turn; /* is held for a whole offer */
    bool is_open;
    tw_swapper *swapper; /* NULL once the run is over */
    uint64_t digest;     /* of the files of the version that runs */
    char *changes;       /* of the last version that was prepared, in words */

    pthread_mutex_t text_lock;
    tree_text text;

    uint64_t first_digest;
    bool watches;
    pthread_t watcher;
    file_watch files;
};

static uint64_t add_to_digest(uint64_t digest, const char *text, size_t size) {
    return tw_hash(tw_hash(digest, &size, sizeof size), text, size);
}

static uint64_t add_supplies(uint64_t digest, const tw_supplies *supplies) {
    for (uint32_t i = 0; i < supplies->count; i++) {
        const tw_supply *supply = &supplies->items[i];
        const char *words[] = {supply->selector, supply->port, supply->text};
        for (size_t word = 0; word < TW_COUNT(words); word++)
            digest = add_to_digest(digest, words[word], strlen(words[word]));
    }
    return digest;
}

static uint64_t digest_of(const tw_source *source) {
    uint64_t digest = TW_HASH_START;
    for (const tw_file *file = source->files; file; file = file->next)
        digest = add_to_digest(digest, file->document.text, file->document.size);
    /* A faulty parameter file may supply just what the last one did. */
    return add_supplies(digest, &source->supplies) + source->findings.error_count;
}

static char *copy_of(const char *text, size_t size) {
    return memcpy(need_memory(calloc(size + 1, 1)), text, size);
}

static void keep_text(tree_reloader *reloader, const char *text, size_t size, uint32_t version) {
    pthread_mutex_lock(&reloader->text_lock);
    free(reloader->text.text);
    reloader->text =
        (tree_text){reloader->line->operands.words[0], copy_of(text, size), size, version};
    pthread_mutex_unlock(&reloader->text_lock);
}

tree_text reload_text(tree_reloader *reloader) {
    pthread_mutex_lock(&reloader->text_lock);
    tree_text copy = reloader->text;
    copy.text = copy_of(copy.text, copy.size);
    pthread_mutex_unlock(&reloader->text_lock);
    return copy;
}

/* Saying what has changed. */

static void list_others(FILE *out, const char *title, const tw_program *program,
                        const bool *is_same) {
    uint32_t count = 0;
    for (tw_node_id node = 0; node < tw_node_count(program); node++)
        if (!is_same[node] && count++ < MOST_NAMES)
            fprintf(out, "%s'%.60s'", count == 1 ? title : ", ", tw_node_at(program, node)->name);
    if (count > MOST_NAMES)
        fprintf(out, " and %u more", count - MOST_NAMES);
}

static bool describe_changes(void *context, const tw_swap *swap) {
    tree_reloader *reloader = context;
    uint32_t count = tw_node_count(swap->to->program);
    bool *is_same =
        need_memory(calloc(count + tw_node_count(swap->from->program), sizeof *is_same));
    for (tw_node_id node = 0; node < count; node++)
        if (swap->old_nodes[node] != TW_NO_NODE)
            is_same[node] = is_same[count + swap->old_nodes[node]] = true;
    size_t size = 0;
    free(reloader->changes);
    FILE *out = need_memory(open_memstream(&reloader->changes, &size));
    list_others(out, "; out: ", swap->from->program, is_same + count);
    list_others(out, "; in: ", swap->to->program, is_same);
    fclose(out);
    free(is_same);
    return true;
}

static void tell(const char *path, const char *format, ...) TW_PRINTF(2, 3);
static void tell(const char *path, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    char printable[sizeof line];
    tw_copy_printable(printable, sizeof printable, line);
    fprintf(stderr, "%s: %s\n", path, printable);
}

static void tell_outcome(const tree_reloader *reloader, const tw_swap_outcome *outcome) {
    tell(reloader->text.path, "version %u runs: %u changed, %u added, %u removed, %u halted%s",
         outcome->version, outcome->changed, outcome->added, outcome->removed, outcome->halted,
         reloader->changes ? reloader->changes : "");
}

/* Offers. */

/* With the file's own text where `offer` is NULL. */
static tw_source *read_source(const tree_reloader *reloader, const reload_offer *offer) {
    const char *path = reloader->line->operands.words[0];
    tw_source *source = need_memory(tw_source_create(reloader->registry));
    source->regular_files_only = true;
    if (offer)
        tw_source_add_text(source, path, offer->text, offer->size);
    else
        tw_source_add_file(source, path);
    add_other_files(reloader->line, source);
    tw_supply_parameters_again(source, reloader->parameters);
    return source;
}

/* The caller has the turn. */
static bool offer_source(tree_reloader *reloader, const tw_source *source,
                         const reload_offer *offer, tw_swap_outcome *outcome) {
    tw_load_options options = reloader->options;
    options.report = offer->report;
    options.report_context = offer->context;
    if (offer->only_checks)
        return tw_swapper_check(reloader->swapper, source, &options);
    if (!tw_swapper_offer(reloader->swapper, source, &options, outcome))
        return false;
    reloader->digest = digest_of(source);
    keep_text(reloader, source->files->document.text, source->files->document.size,
              outcome->version);
    tell_outcome(reloader, outcome);
    return true;
}

bool reload_with(tree_reloader *reloader, const reload_offer *offer, tw_swap_outcome *outcome) {
    pthread_mutex_lock(&reloader->turn);
    *outcome = (tw_swap_outcome){.version = reloader->text.version};
    const char *refusal = !reloader->swapper ? "the run is over"
                          : offer->based_on && offer->based_on != outcome->version
                              ? "another version has been swapped in since this text was taken"
                              : NULL;
    tw_source *source = refusal ? NULL : read_source(reloader, offer);
    bool is_swapped = source && offer_source(reloader, source, offer, outcome);
    if (refusal)
        offer->report(
            offer->context,
            &(tw_diagnostic){.is_error = true, .file = reloader->text.path, .message = refusal});
    tw_source_destroy(source);
    pthread_mutex_unlock(&reloader->turn);
    return is_swapped;
}

static void print_to(void *stream, const tw_diagnostic *diagnostic) {
    tw_print_diagnostic(stream, diagnostic);
}

static void offer_files(tree_reloader *reloader, const tw_source *source) {
    tw_swap_outcome outcome;
    if (!offer_source(reloader, source, &(reload_offer){.report = print_to, .context = stderr},
                      &outcome))
        tell(reloader->text.path, "the new version is refused, and version %u goes on",
             outcome.version);
}

/* A file that is read before it is watched could be saved in between. */
static tw_source *read_watched_source(tree_reloader *reloader) {
    for (;;) {
        tw_source *source = read_source(reloader, NULL);
        if (!file_watch_follow(&reloader->files, source, reloader->parameters))
            return source;
        tw_source_destroy(source);
    }
}

/* A text that was refused is tried again if it is saved again, as the cause may have passed. */
static void *follow_files(void *context) {
    tree_reloader *reloader = context;
    uint64_t last_seen = reloader->first_digest;
    for (file_news news = FILES_UNSEEN; news != WATCH_ENDED;
         news = file_watch_wait(&reloader->files)) {
        tw_source *source = read_watched_source(reloader);
        uint64_t digest = digest_of(source);
        pthread_mutex_lock(&reloader->turn);
        if (digest != reloader->digest && (news == FILES_SAVED || digest != last_seen))
            offer_files(reloader, source);
        pthread_mutex_unlock(&reloader->turn);
        last_seen = digest;
        tw_source_destroy(source);
    }
    return NULL;
}

/* Its life. */

tree_reloader *reload_create(const command_line *line, const tw_tree_parameters *parameters,
                             tw_swapper *swapper) {
    const tw_outline *outline = tw_swapper_instance(swapper)->program->outline;
    const tw_origin *origin = &outline->origin;
    tree_reloader *reloader = need_memory(malloc(sizeof *reloader));
    *reloader = (tree_reloader){.line = line,
                                .registry = outline->registry,
                                .parameters = parameters,
                                .options = {.entries = origin->options.entries,
                                            .entry_count = origin->options.entry_count,
                                            .entry_types = origin->options.entry_types},
                                .turn = PTHREAD_MUTEX_INITIALIZER,
                                .swapper = swapper,
                                .digest = TW_HASH_START,
                                .text_lock = PTHREAD_MUTEX_INITIALIZER};
    read_load_options(line, &reloader->options);
    for (uint32_t i = 0; i < origin->files.count; i++)
        reloader->digest = add_to_digest(reloader->digest, origin->files.items[i].text,
                                         origin->files.items[i].size);
    reloader->first_digest = reloader->digest =
        add_supplies(reloader->digest, &parameters->supplies);
    keep_text(reloader, origin->files.items->text, origin->files.items->size, 1);
    tw_swapper_add_follower(swapper,
                            (tw_swap_follower){.prepare = describe_changes, .context = reloader});
    pthread_mutex_lock(&reloader->turn);
    return reloader;
}

bool reload_prepare_watch(tree_reloader *reloader) {
    struct stat file;
    if (stat(reloader->text.path, &file) || !S_ISREG(file.st_mode))
        return print_error(NULL, "--watch needs a regular file, which '%s' is not",
                           reloader->text.path);
    if (!file_watch_open(&reloader->files))
        return false;
    int failure = tw_start_thread(&reloader->watcher, follow_files, reloader);
    reloader->watches = !failure;
    return !failure || print_error(NULL, "cannot watch files: %s", strerror(failure));
}

void reload_open(tree_reloader *reloader) {
    if (!reloader->is_open)
        pthread_mutex_unlock(&reloader->turn);
    reloader->is_open = true;
}

void reload_close(tree_reloader *reloader) {
    if (!reloader || !reloader->swapper)
        return;
    tw_swapper_close(reloader->swapper);
    reload_open(reloader);
    if (reloader->watches) {
        file_watch_end(&reloader->files);
        pthread_join(reloader->watcher, NULL);
        file_watch_close(&reloader->files);
    }
    pthread_mutex_lock(&reloader->turn);
    reloader->swapper = NULL;
    pthread_mutex_unlock(&reloader->turn);
}

void reload_destroy(tree_reloader *reloader) {
    if (!reloader)
        return;
    free(reloader->text.text);
    free(reloader->changes);
    free(reloader);
}
