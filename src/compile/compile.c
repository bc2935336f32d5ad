/* The steps from a source to a program, in order. */
#include <string.h>

#include "compile/courier.h"
#include "compile/draft.h"
#include "compile/text.h"

void tw_abandon(tw_compiler *compiler) {
    compiler->abandoned = true;
    longjmp(compiler->escape, 1);
}

static tw_place place_of(tw_compiler *compiler, tw_spot spot) {
    if (!spot.element)
        return (tw_place){0};
    if (tw_is_in_probe(spot))
        return tw_place_after(spot.element->place, (size_t)spot.offset);
    if (spot.offset == TW_AT_NAME)
        return tw_place_of_name(spot.element, spot.attribute);
    return tw_place_in_value(&compiler->cursor, spot.element, spot.attribute, (size_t)spot.offset);
}

static bool is_silenced(const tw_compiler *compiler, tw_check_rule rule,
                        const tw_element *element) {
    return element && compiler->silenced && compiler->silenced[element->index] >> rule & 1;
}

void tw_complain_of(tw_compiler *compiler, tw_check_rule rule, bool is_error, tw_spot spot,
                    const char *format, ...) {
    compiler->findings.last_was_kept = false;
    if (is_error && tw_is_full(&compiler->findings, true))
        tw_abandon(compiler);
    if (tw_is_full(&compiler->findings, is_error) ||
        (!is_error && is_silenced(compiler, rule, spot.element)))
        return;
    tw_place place = place_of(compiler, spot);
    va_list arguments;
    va_start(arguments, format);
    tw_vfind(&compiler->findings, is_error, place, format, arguments);
    va_end(arguments);
    if (compiler->findings.last_was_kept)
        compiler->findings.list.items[compiler->findings.list.count - 1].rule = rule;
}

static void start_draft(tw_compiler *compiler, tw_draft *draft, uint32_t nodes, uint32_t records) {
    struct whole {
        tw_program program;
        tw_outline outline;
    };
    tw_arena arena = {.allocator = &compiler->registry->allocator, .escape = &compiler->escape};
    struct whole *whole = TW_NEW(&arena, struct whole);
    whole->outline =
        (tw_outline){.arena = arena, .program = &whole->program, .registry = compiler->registry};
    whole->program = (tw_program){
        .outline = &whole->outline, .text_hooks = &tw_host_text_hooks, .record_count = 1};
    compiler->program = &whole->program;
    *draft = (tw_draft){.compiler = compiler,
                        .scratch = &compiler->arena,
                        .program = &whole->program,
                        .outline = &whole->outline,
                        .root.subtree = TW_NO_NODE};
    draft->records = TW_NEW_ARRAY(&draft->outline->arena, tw_record, records + 1);
    draft->outline->nodes = TW_NEW_ARRAY(&draft->outline->arena, tw_node_info, nodes);
    draft->outline->origin.node_keys = TW_NEW_ARRAY(&draft->outline->arena, uint64_t, nodes);
    draft->first_links = TW_NEW_ARRAY(draft->scratch, uint32_t, records + 1);
    draft->elements = TW_NEW_ARRAY(draft->scratch, const tw_element *, nodes);
    tw_start_constants(draft);
}

static void discard_program(tw_compiler *compiler) {
    tw_program_destroy(compiler->program);
    compiler->program = NULL;
}

static void inspect(tw_draft *draft) {
    const tw_inspector *inspector = &draft->compiler->inspector;
    if (inspector->inspect)
        inspector->inspect(inspector->context, draft);
}

static void try_unused_trees(tw_compiler *compiler) {
    tw_draft draft = {0};
    uint32_t elements = compiler->source->element_count;
    for (uint32_t i = 0; i < compiler->trees.count; i++) {
        const tw_tree *tree = compiler->trees.items[i];
        if (tree->used)
            continue;
        if (!draft.is_trial)
            start_draft(compiler, &draft, elements, 2 * elements);
        draft.is_trial = true;
        tw_scope alone = {.space = ++draft.scope_count, .subtree = 0};
        tw_expand(&draft, tree, &alone);
    }
    if (!draft.is_trial)
        return;
    tw_settle_types(&draft);
    tw_link(&draft);
    inspect(&draft);
    discard_program(compiler);
}

static void add_host_entries(tw_draft *draft, const tw_load_options *options) {
    for (size_t i = 0; i < options->entry_count; i++) {
        tw_entry number = tw_entry_of(draft, &draft->root, options->entries[i], (tw_spot){0});
        tw_entry_draft *entry = &draft->entries.items[number];
        entry->may_be_written = entry->is_hosts = true;
        entry->rule.declared = true;
        if (options->entry_types && options->entry_types[i]) {
            entry->rule.type = TW_OBJECT;
            entry->rule.object = options->entry_types[i];
            entry->typed_by_writer = true;
        }
    }
}

static void build_main_tree(tw_compiler *compiler) {
    const tw_extent *extent = &compiler->main->extent;
    tw_draft draft;
    start_draft(compiler, &draft, extent->nodes, extent->nodes + extent->conditioned_nodes);
    tw_add_to_fingerprint(&draft, compiler->dialect);
    draft.outline->tree_name = tw_kept_name(&draft, compiler->main->id);
    add_host_entries(&draft, &compiler->options);
    tw_expand(&draft, compiler->main, &draft.root);
    tw_compile_probes(&draft);
    tw_settle_types(&draft);
    tw_link(&draft);
    inspect(&draft);
    tw_keep_origin(&draft);
    if (compiler->is_abstract)
        tw_keep_descriptors(&draft);
    if (compiler->c_output)
        tw_write_c(&draft);
    draft.outline->arena.escape = NULL;
}

/* Returns whether it is worth looking for more. */
static bool take_source_findings(tw_compiler *compiler) {
    const tw_source *source = compiler->source;
    tw_findings *findings = &compiler->findings;
    bool whole = !source->findings.out_of_memory;
    findings->out_of_memory = !whole;
    for (uint32_t i = 0; i < source->findings.list.count; i++) {
        const tw_finding *finding = &source->findings.list.items[i];
        tw_find(findings, finding->is_error, finding->place, "%s", finding->message);
        if (finding->suggestion)
            tw_suggest(findings, "%s", finding->suggestion);
    }
    compiler->lacks_files = source->findings.error_count != 0;
    if (tw_registry_error(source->registry)) {
        tw_find(findings, true, (tw_place){0}, "%s", tw_registry_error(source->registry));
        return false;
    }
    return whole && !(source->built && compiler->lacks_files);
}

static void run_steps(tw_compiler *compiler) {
    if (setjmp(compiler->escape)) {
        compiler->findings.out_of_memory |= !compiler->abandoned;
        return;
    }
    if (!take_source_findings(compiler))
        return;
    if (tw_checks_all(compiler))
        tw_read_silences(compiler);
    tw_read_catalog(compiler);
    tw_choose_dialect(compiler);
    tw_supply_ports(compiler);
    tw_resolve_trees(compiler);
    if (!compiler->source->stand_ins)
        try_unused_trees(compiler);
    if (compiler->main)
        build_main_tree(compiler);
}

/* Returns whether there was no error, and then gives the program if there is a place for it. */
static bool compile(tw_compiler compiler, const tw_load_options *options, tw_program **program) {
    const tw_source *source = compiler.source;
    compiler.options = options ? *options : compiler.options;
    /* For firmware a model is all that there is, so what departs from it cannot be let pass. */
    compiler.options.strict =
        compiler.checking ? compiler.options.strict : compiler.c_output != NULL;
    compiler.findings = (tw_findings){.arena = &compiler.arena, .out_of_memory = !source};
    if (source) {
        compiler.registry = source->registry;
        compiler.arena = (tw_arena){&source->registry->allocator, .escape = &compiler.escape};
        run_steps(&compiler);
    }
    bool sound = !tw_has_errors(&compiler.findings);
    tw_report_findings(&compiler.findings, options);
    if (sound && program)
        *program = compiler.program;
    else
        discard_program(&compiler);
    tw_arena_free(&compiler.arena);
    return sound;
}

tw_program *tw_compile(const tw_source *source, const tw_load_options *options) {
    return tw_compile_probed(source, options, NULL);
}

tw_program *tw_compile_probed(const tw_source *source, const tw_load_options *options,
                              const tw_probe_list *probes) {
    tw_program *program = NULL;
    compile((tw_compiler){.source = source, .probes = probes}, options, &program);
    return program;
}

tw_program *tw_compile_with_courier(const tw_source *source, const tw_load_options *options,
                                    const tw_courier *courier) {
    tw_program *program = NULL;
    compile((tw_compiler){.source = source, .courier = courier}, options, &program);
    return program;
}

tw_program *tw_compile_abstract(const tw_source *source, const tw_load_options *options,
                                const tw_probe_list *probes) {
    tw_program *program = NULL;
    tw_compiler compiler = {.source = source,
                            .probes = probes,
                            .checking = true,
                            .needs_main = true,
                            .is_abstract = true};
    compile(compiler, options, &program);
    return program;
}

bool tw_check_with(const tw_source *source, const tw_load_options *options,
                   tw_inspector inspector) {
    return compile((tw_compiler){.source = source, .checking = true, .inspector = inspector},
                   options, NULL);
}

bool tw_check(const tw_source *source, const tw_load_options *options) {
    return tw_check_with(source, options, (tw_inspector){0});
}

tw_program *tw_compile_outline(const tw_source *source, const tw_load_options *options) {
    tw_program *program = NULL;
    compile((tw_compiler){.source = source, .checking = true, .needs_main = true}, options,
            &program);
    return program;
}

bool tw_emit_c(const tw_source *source, const tw_load_options *options, const tw_c_output *output,
               tw_footprint *footprint) {
    return compile((tw_compiler){.source = source, .c_output = output, .footprint = footprint},
                   options, NULL);
}

static tw_program *compile_once(tw_source *source, const tw_load_options *options) {
    tw_program *program = tw_compile(source, options);
    tw_source_destroy(source);
    return program;
}

tw_program *tw_load_file(const tw_registry *registry, const char *path,
                         const tw_load_options *options) {
    tw_source *source = tw_source_create(registry);
    tw_source_add_file(source, path);
    return compile_once(source, options);
}

tw_program *tw_load_text(const tw_registry *registry, const char *xml,
                         const tw_load_options *options) {
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    return compile_once(source, options);
}
