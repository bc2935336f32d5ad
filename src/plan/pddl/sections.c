/* The frame of a file, its keywords, and the features that are refused. */
#include "plan/pddl/reader.h"

static const struct {
    const char *feature;
    const char *words[5];
} unsupported[] = {
    {"processes", {":process"}},
    {"events", {":event"}},
    {"continuous effects", {"#t"}},
    {"preferences", {"preference", "is-violated"}},
    {"constraints", {":constraints", ":safety"}},
    {"HDDL tasks and methods", {":task", ":method", ":htn", ":expansion"}},
    {"PDDL 1.2's local variables", {":vars"}},
    {"PDDL 1.2's axioms", {":axiom"}},
    {"probabilistic and nondeterministic effects", {"probabilistic", "oneof"}},
};

void tw_pddl_refuse_feature(tw_pddl_reader *self, const tw_pddl_item *word) {
    for (size_t i = 0; word->word && i < TW_COUNT(unsupported); i++)
        if (tw_pddl_index_of(word->word, unsupported[i].words) >= 0)
            tw_pddl_fail(self, word, NULL, "%s are not supported", unsupported[i].feature);
}

int tw_pddl_read_keyword(tw_pddl_reader *self, const tw_pddl_item *item,
                         const char *const *keywords) {
    const char *word = item->word ? item->word : "(";
    int index = tw_pddl_index_of(word, keywords);
    if (index >= 0)
        return index;
    tw_pddl_refuse_feature(self, item);
    tw_nearest nearest = tw_nearest_to(word);
    const char *all = "expected one of";
    for (const char *const *keyword = keywords; *keyword; keyword++) {
        tw_consider(&nearest, *keyword);
        all = tw_arena_format(self->arena, "%s %s", all, *keyword);
    }
    tw_pddl_fail(self, item, tw_pddl_suggestion(self, &nearest, all), "unexpected '%s'", word);
}

void tw_pddl_check_sections(tw_pddl_reader *self, const tw_pddl_item *first,
                            const char *const *keywords) {
    for (const tw_pddl_item *section = first; section; section = section->next) {
        if (!section->count)
            tw_pddl_fail(self, section, "check the parentheses before this",
                         "expected a section, such as (%s ...)", keywords[0]);
        tw_pddl_read_keyword(self, tw_pddl_first(section), keywords);
    }
}

const tw_pddl_item *tw_pddl_read_heading(tw_pddl_reader *self, const tw_pddl_item *top,
                                         const char *kind) {
    const tw_pddl_item *define = tw_pddl_first(top);
    /* The first competition's files were also Lisp. */
    if (define && tw_pddl_starts(define, "in-package"))
        define = define->next;
    const tw_pddl_item *heading = define ? tw_pddl_rest(define) : NULL;
    if (!heading || !tw_pddl_starts(define, "define"))
        tw_pddl_fail(self, define ? define : top, NULL, "expected (define (%s NAME) ...)", kind);
    const char *other = strcmp(kind, "domain") ? "domain" : "problem";
    if (tw_pddl_starts(heading, other))
        tw_pddl_fail(self, heading, "give the domain first, and then the problem",
                     "this is a %s, where a %s is expected", other, kind);
    if (!tw_pddl_starts(heading, kind) || heading->count != 2)
        tw_pddl_fail(self, heading, NULL, "expected (%s NAME)", kind);
    if (define->next)
        tw_pddl_fail(self, define->next, "a file holds one definition; check the parentheses",
                     "this comes after the end of the %s", kind);
    return heading;
}
