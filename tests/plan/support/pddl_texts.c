#include "pddl_texts.h"

#include <stdlib.h>

#include "support/rig.h"

tw_arena pddl_arena = {.allocator = &tw_libc_allocator};
tw_findings pddl_findings;

const tw_pddl_problem *read_pddl_files(void) {
    static jmp_buf escape;
    if (setjmp(escape))
        abort();
    tw_arena_free(&pddl_arena);
    pddl_arena = (tw_arena){.allocator = &tw_libc_allocator, .escape = &escape};
    pddl_findings = (tw_findings){.arena = &pddl_arena};
    const tw_pddl_domain *domain = tw_read_pddl_domain(&pddl_findings, "domain");
    const tw_pddl_problem *problem =
        domain ? tw_read_pddl_problem(&pddl_findings, domain, "problem") : NULL;
    assert_int_equal(pddl_findings.error_count, !problem);
    return problem;
}

static void put_definition(const char *kind, const char *sections) {
    text whole = {0};
    text_add(&whole, "(define (%s test) %s)", kind, sections);
    put_file(kind, text_of(&whole));
    text_free(&whole);
}

const tw_pddl_problem *read_pddl_texts(const char *domain, const char *problem) {
    put_definition("domain", domain);
    put_definition("problem", problem);
    const tw_pddl_problem *read = read_pddl_files();
    if (!read)
        fail_msg("%s\n%s\n%s", pddl_findings.list.items[0].message, domain, problem);
    return read;
}

int forget_pddl(void **unused) {
    (void)unused;
    tw_arena_free(&pddl_arena);
    return 0;
}
