#include "subject.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "leaves.h"

static void *resize_and_count(void *allocations, void *memory, size_t size) {
    if (size == 0) {
        free(memory);
        return NULL;
    }
    ++*(uint64_t *)allocations;
    return realloc(memory, size);
}

void open_subject(subject *tree, const workload *work) {
    *tree = (subject){.work = work, .xml = xml_of(work)};
    tree->registry = tw_registry_create(&(tw_allocator){resize_and_count, &tree->allocations});
    if (!tree->registry)
        errx(1, "out of memory");
    add_leaves(tree->registry);
    add_stand_ins(tree->registry, tree->xml);
    tree->program = load_program(tree);
}

void close_subject(subject *tree) {
    tw_program_destroy(tree->program);
    tw_registry_destroy(tree->registry);
    free(tree->xml);
}

static void print_errors(void *context, const tw_diagnostic *diagnostic) {
    (void)context;
    if (diagnostic->is_error)
        tw_print_diagnostic(stderr, diagnostic);
}

tw_program *load_program(const subject *tree) {
    const char *names[MAX_ENTRIES];
    tw_load_options options = {
        .entries = names, .entry_count = entry_count_of(tree->work), .report = print_errors};
    for (size_t i = 0; i < options.entry_count; i++)
        names[i] = tree->work->entries[i].name;
    tw_source *source = tw_source_create(tree->registry);
    tw_source_add_text(source, tree->work->name, tree->xml, strlen(tree->xml));
    tw_program *program = tw_compile(source, &options);
    tw_source_destroy(source);
    if (!program)
        errx(2, "%s does not load", tree->work->name);
    return program;
}

tw_instance *prepare_instance(const subject *tree) {
    const workload *work = tree->work;
    tw_instance *instance = tw_instance_create(tree->program);
    if (!instance)
        errx(1, "out of memory");
    for (size_t i = 0; i < entry_count_of(work); i++) {
        const char *text = work->entries[i].text;
        tw_value value = text ? tw_text(text) : tw_real(work->entries[i].number);
        if (!tw_write(instance, tw_find_entry(tree->program, work->entries[i].name), value, 0))
            errx(1, "%s: cannot set %s", work->name, work->entries[i].name);
    }
    return instance;
}
