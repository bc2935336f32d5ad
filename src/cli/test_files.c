#include "cli/test_files.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <strings.h>

#include "cli/message.h"
#include "scenario/yaml_file.h"

static bool ends_in(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

static bool is_one_of(const char *key, const char *const *words) {
    tw_nearest nearest = tw_near_miss_of(key);
    for (; *words; words++)
        tw_consider(&nearest, *words);
    return nearest.best != NULL;
}

/* The net is wide, so that a test with a misspelt or missing `expect` gets its error. */
static bool has_keys_of_a_test(const tw_yaml *node) {
    static const char *const scenario_keys[] = {
        "tree", "ticks", "mocks", "stand_ins", "events", "faults", "blackboard", "random", NULL};
    static const char *const verify_keys[] = {"properties", "once",      "ranges", "fairness",
                                              "assume",     "contracts", NULL};
    bool is_scenario = false;
    bool is_for_verify = false;
    for (const tw_yaml *key = node->kind == TW_YAML_MAPPING ? node->first : NULL; key;
         key = tw_yaml_next_key(key)) {
        if (is_one_of(key->text, (const char *const[]){"expect", "expected", "expectations", NULL}))
            return true;
        is_scenario |= is_one_of(key->text, scenario_keys);
        is_for_verify |= is_one_of(key->text, verify_keys);
    }
    return is_scenario && !is_for_verify;
}

/* A file that cannot be read may have been meant as one. */
static bool is_meant_as_test(tw_findings *findings, const char *path) {
    tw_document document = {.name = path};
    const tw_yaml *root = tw_read_loose_yaml(findings, &document);
    if (!root)
        return tw_has_errors(findings);
    return has_keys_of_a_test(root->kind == TW_YAML_LIST && root->first ? root->first : root);
}

static bool is_test(const char *path) {
    if (!ends_in(path, ".yaml") && !ends_in(path, ".yml") && !ends_in(path, ".json"))
        return false;
    jmp_buf escape;
    tw_arena arena = {.allocator = &tw_libc_allocator, .escape = &escape};
    if (setjmp(escape))
        need_memory(NULL);
    bool is_one = is_meant_as_test(&(tw_findings){.arena = &arena}, path);
    tw_arena_free(&arena);
    return is_one;
}

static void add_path(test_files *files, tw_arena *arena, const char *path) {
    const char *kept = need_memory(tw_arena_string(arena, path));
    if (!TW_PUSH(arena, files->paths, kept))
        need_memory(NULL);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool visit(test_files *files, tw_arena *arena, FTS *walk, FTSENT *found) {
    bool is_operand = found->fts_level == FTS_ROOTLEVEL;
    int kind = found->fts_info;
    if (!is_operand && found->fts_name[0] == '.')
        return fts_set(walk, found, FTS_SKIP) == 0;
    if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS)
        return print_error(NULL, "cannot read '%s': %s", found->fts_path,
                           strerror(found->fts_errno));
    bool is_file = kind == FTS_F || kind == FTS_SLNONE || (is_operand && kind == FTS_DEFAULT);
    if (is_file && (is_operand || is_test(found->fts_path)))
        add_path(files, arena, found->fts_path);
    return true;
}

static bool search(test_files *files, tw_arena *arena, const char *operand) {
    uint32_t known = files->paths.count;
    FTS *walk = fts_open((char *const[]){(char *)operand, NULL}, FTS_LOGICAL, compare_names);
    if (!walk)
        return print_error(NULL, "cannot read '%s': %s", operand, strerror(errno));
    bool sound = true;
    for (FTSENT *found; (found = fts_read(walk));)
        sound = visit(files, arena, walk, found) && sound;
    fts_close(walk);
    return sound && (files->paths.count > known ||
                     print_error("a test is a .yaml, .yml or .json file that has 'expect'",
                                 "there is no test in '%s'", operand));
}

bool find_test_files(test_files *files, tw_arena *arena, const word_list *operands) {
    bool sound = true;
    for (size_t i = 0; i < operands->count; i++) {
        const char *operand = operands->words[i];
        if (!ends_in(operand, ".xml"))
            sound = search(files, arena, operand) && sound;
        else if (files->tree)
            return print_error("--include adds a file of subtrees",
                               "there are two trees, '%s' and '%s'", files->tree, operand);
        else
            files->tree = operand;
    }
    return sound;
}
