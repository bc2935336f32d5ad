/* An evolution's checkpoint: a header, the history, each individual in order of rank, and a hash of
 * all that. It is in the machine's byte order. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "evolve/breeding.h"
#include "evolve/evolution.h"
#include "host/replace.h"

#define DAMAGED "it is damaged"

typedef struct saved_header {
    char magic[24];
    char version[16]; /* another release may breed otherwise */
    uint64_t fingerprint;
    uint64_t seed;
    uint64_t generation_count;
} saved_header;

typedef struct saved_individual {
    uint32_t gene_count;
    uint32_t standing;
} saved_individual;

static saved_header header_of(const tw_evolution *evolution) {
    return (saved_header){"Tickwood evolution 1\n", TW_VERSION, evolution->experiment->fingerprint,
                          evolution->seed, evolution->generation_count};
}

const char *tw_save_evolution(const tw_evolution *evolution, const char *path) {
    tw_replacement file = {.path = path};
    FILE *out = open_memstream(&file.content, &file.size);
    if (!out)
        return strerror(errno);
    saved_header header = header_of(evolution);
    fwrite(&header, sizeof header, 1, out);
    fwrite(evolution->history, sizeof(tw_milestone), evolution->generation_count, out);
    for (uint32_t i = 0; i < evolution->experiment->population; i++) {
        const tw_individual *one = &evolution->ranked[i];
        fwrite(&(saved_individual){one->genome.count, one->standing}, sizeof(saved_individual), 1,
               out);
        fwrite(one->genome.genes, sizeof(tw_gene), one->genome.count, out);
    }
    uint64_t hash = fflush(out) ? 0 : tw_hash(TW_HASH_START, file.content, file.size);
    fwrite(&hash, sizeof hash, 1, out);
    bool is_whole = !ferror(out);
    is_whole = !fclose(out) && is_whole;
    const char *fault = is_whole && !tw_replace_files(&file, 1) ? NULL : strerror(errno);
    free(file.content);
    return fault;
}

static bool take(tw_document *rest, void *into, size_t size) {
    if (size > rest->size)
        return false;
    memcpy(into, rest->text, size);
    rest->text += size;
    rest->size -= size;
    return true;
}

static bool take_individual(tw_document *rest, const tw_experiment *experiment,
                            tw_individual *one) {
    saved_individual saved;
    if (!take(rest, &saved, sizeof saved) || saved.gene_count > experiment->most_genes ||
        saved.standing > TW_IS_FLAWED)
        return false;
    one->genome.count = saved.gene_count;
    one->standing = (tw_standing)saved.standing;
    return take(rest, one->genome.genes, saved.gene_count * sizeof(tw_gene)) &&
           tw_is_genome(&experiment->grammar, one->genome);
}

static const char *restore(tw_evolution *evolution, tw_document file) {
    const tw_experiment *experiment = evolution->experiment;
    saved_header own = header_of(evolution);
    saved_header saved;
    uint64_t hash = 0;
    tw_document rest = file;
    if (!take(&rest, &saved, sizeof saved) || memcmp(saved.magic, own.magic, sizeof own.magic) != 0)
        return "it is not the checkpoint of an evolution";
    memcpy(&hash, file.text + file.size - sizeof hash, sizeof hash);
    if (hash != tw_hash(TW_HASH_START, file.text, file.size - sizeof hash))
        return DAMAGED;
    if (memcmp(saved.version, own.version, sizeof own.version) != 0)
        return "it is from another release of Tickwood";
    if (saved.fingerprint != own.fingerprint)
        return "it is of another experiment, or one of the experiment's files has changed";
    if (saved.seed != own.seed)
        return "it is of another --seed";
    if (!saved.generation_count || saved.generation_count > experiment->generations + 1ULL ||
        !take(&rest, evolution->history, saved.generation_count * sizeof(tw_milestone)))
        return DAMAGED;
    for (uint32_t i = 0; i < experiment->population; i++)
        if (!take_individual(&rest, experiment, &evolution->ranked[i]))
            return DAMAGED;
    evolution->generation_count = (uint32_t)saved.generation_count;
    return rest.size == sizeof hash ? NULL : DAMAGED;
}

const char *tw_resume_evolution(tw_evolution *evolution, const char *path) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_document file = {.name = path};
    int error = tw_read_document(&arena, &file);
    const char *fault = error ? tw_document_error(error) : restore(evolution, file);
    tw_arena_free(&arena);
    return fault;
}
