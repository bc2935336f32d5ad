#include "cli/explain_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "logic/names.h"

enum { MOST_CANDIDATES = 8, NAMED_ANCESTORS = 3 };

typedef bool node_test(const tw_program *program, tw_node_id node, const char *given);

static bool has_name(const tw_program *program, tw_node_id node, const char *given) {
    return !strcmp(tw_node_at(program, node)->name, given);
}

static bool has_number(const tw_program *program, tw_node_id node, const char *given) {
    return tw_node_numbered(program, given) == node;
}

static void print_path(FILE *stream, const tw_program *program, tw_node_id node, int ancestors) {
    const tw_node_info *info = tw_node_at(program, node);
    if (node && ancestors) {
        print_path(stream, program, info->parent, ancestors - 1);
        fputc('/', stream);
    }
    fputs(info->name, stream);
}

static void list_candidates(const tw_program *program, const char *given, node_test *test,
                            uint32_t count) {
    char *list = NULL;
    size_t size = 0;
    FILE *stream = need_memory(open_memstream(&list, &size));
    fputs("give one's number or path: ", stream);
    for (tw_node_id node = 0, listed = 0; listed < count && listed < MOST_CANDIDATES; node++) {
        if (!test(program, node, given))
            continue;
        fprintf(stream, "%s'#%u' for ", listed++ ? ", " : "", node);
        print_path(stream, program, node, NAMED_ANCESTORS);
        fprintf(stream, " (line %u)", tw_node_at(program, node)->line);
    }
    fputs(count > MOST_CANDIDATES ? ", …" : "", stream);
    fclose(stream);
    print_error(need_memory(list), "'%s' fits %u nodes", given, count);
    free(list);
}

static void refuse_unknown(const tw_program *program, const char *given) {
    const char *slash = strrchr(given, '/');
    tw_nearest nearest = tw_nearest_node(program, slash ? slash + 1 : given);
    print_error(suggest(&nearest, "give a node's name, its type, or a path such as Dock/Spin").text,
                "the tree '%s' has no node '%s'", tw_tree_name(program), given);
}

tw_node_id find_node(const tw_program *program, const char *given) {
    static node_test *const tests[] = {has_name, has_number, tw_fits_path};
    for (size_t i = 0; i < TW_COUNT(tests); i++) {
        tw_node_id found = TW_NO_NODE;
        uint32_t count = 0;
        for (tw_node_id node = 0; node < tw_node_count(program); node++) {
            bool fits = tests[i](program, node, given);
            found = fits ? node : found;
            count += fits;
        }
        if (count > 1)
            list_candidates(program, given, tests[i], count);
        if (count)
            return count == 1 ? found : TW_NO_NODE;
    }
    refuse_unknown(program, given);
    return TW_NO_NODE;
}
