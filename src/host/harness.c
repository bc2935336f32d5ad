/* A tree of one leaf, for unit tests. */
#include <tickwood/harness.h>
#include <tickwood/program.h>

#include "compile/nearest.h"
#include "compile/registry.h"

enum { LONGEST_MESSAGE = 1024 };

struct tw_harness {
    const tw_allocator *allocator;
    tw_program *program;
    tw_instance *instance;
    int64_t now;
    bool has_mistake;
    char error[LONGEST_MESSAGE];
};

static bool is_usable(const tw_harness *harness) {
    return harness && !harness->has_mistake;
}

/* Keeps the first. Returns false. */
TW_PRINTF(2, 3) static bool note_mistake(tw_harness *harness, const char *format, ...) {
    if (harness->has_mistake)
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(harness->error, sizeof harness->error, format, arguments);
    va_end(arguments);
    harness->has_mistake = true;
    return false;
}

static void note_diagnostic(void *context, const tw_diagnostic *diagnostic) {
    const char *suggestion = diagnostic->suggestion;
    if (diagnostic->is_error)
        note_mistake(context, "%s%s%s", diagnostic->message, suggestion ? "; " : "",
                     suggestion ? suggestion : "");
    else
        tw_print_diagnostic(stderr, diagnostic);
}

static void load(tw_harness *harness, const tw_registry *registry, const char *type,
                 const tw_harness_port *ports, size_t port_count) {
    tw_arena arena = {.allocator = harness->allocator};
    tw_source *source = tw_source_create(registry);
    tw_source_open(source, "BehaviorTree");
    tw_source_attribute(source, "ID", "Harness");
    tw_source_open(source, type);
    size_t bound = 0;
    for (; bound < port_count; bound++) {
        const tw_harness_port *port = &ports[bound];
        const char *text = port->text ? port->text : tw_arena_format(&arena, "{%s}", port->name);
        if (!text)
            break;
        tw_source_attribute(source, port->name, text);
    }
    tw_source_close(source);
    tw_source_close(source);
    if (bound == port_count)
        harness->program = tw_compile(
            source, &(tw_load_options){.report = note_diagnostic, .report_context = harness});
    tw_source_destroy(source);
    tw_arena_free(&arena);
    harness->instance = tw_instance_create(harness->program);
    if (!harness->instance)
        note_mistake(harness, "out of memory");
}

tw_harness *tw_harness_create(const tw_registry *registry, const char *type,
                              const tw_harness_port *ports, size_t port_count) {
    tw_harness *harness = registry ? tw_resize(&registry->allocator, NULL, sizeof *harness) : NULL;
    if (!harness)
        return NULL;
    *harness = (tw_harness){.allocator = &registry->allocator};
    load(harness, registry, type, ports, port_count);
    for (size_t i = 0; i < port_count; i++)
        if (!ports[i].text)
            tw_harness_write(harness, ports[i].name, ports[i].value);
    return harness;
}

void tw_harness_destroy(tw_harness *harness) {
    if (!harness)
        return;
    tw_instance_destroy(harness->instance);
    tw_program_destroy(harness->program);
    tw_resize(harness->allocator, harness, 0);
}

const char *tw_harness_error(const tw_harness *harness) {
    return harness ? harness->error : "out of memory";
}

static bool find_entry(tw_harness *harness, const char *name, tw_entry *entry) {
    if (!is_usable(harness))
        return false;
    *entry = tw_find_entry(harness->program, name);
    if (*entry != TW_NO_ENTRY)
        return true;
    tw_nearest nearest = tw_nearest_to(name);
    for (tw_entry other = 0; other < tw_entry_count(harness->program); other++)
        if (tw_entry_at(harness->program, other)->subtree == TW_NO_NODE)
            tw_consider(&nearest, tw_entry_at(harness->program, other)->name);
    return nearest.best
               ? note_mistake(harness, "no port is bound to an entry '%s'; did you mean '%s'?",
                              name, nearest.best)
               : note_mistake(harness, "no port is bound to an entry '%s'", name);
}

static bool note_refusal(tw_harness *harness, tw_value value) {
    tw_describe_refusal(harness->instance, value, harness->error, sizeof harness->error);
    harness->has_mistake = true;
    return false;
}

bool tw_harness_write(tw_harness *harness, const char *entry, tw_value value) {
    tw_entry found = TW_NO_ENTRY;
    return find_entry(harness, entry, &found) &&
           (tw_write(harness->instance, found, value, harness->now) ||
            note_refusal(harness, value));
}

bool tw_harness_write_object(tw_harness *harness, const char *entry, const tw_object_type *type,
                             const void *object) {
    tw_entry found = TW_NO_ENTRY;
    return find_entry(harness, entry, &found) &&
           (tw_write_object(harness->instance, found, type, object, harness->now) ||
            note_refusal(harness, tw_none()));
}

tw_value tw_harness_read(tw_harness *harness, const char *entry) {
    tw_entry found = TW_NO_ENTRY;
    return find_entry(harness, entry, &found) ? tw_read(harness->instance, found) : tw_none();
}

int64_t tw_harness_now(const tw_harness *harness) {
    return harness ? harness->now : 0;
}

static bool can_advance(tw_harness *harness, int64_t duration) {
    return is_usable(harness) &&
           ((duration >= 0 && duration < TW_NEVER - harness->now) ||
            note_mistake(harness, "time can go neither back nor past 292 years"));
}

bool tw_harness_advance(tw_harness *harness, int64_t duration) {
    if (!can_advance(harness, duration))
        return false;
    harness->now += duration;
    return true;
}

static bool note_outcome(tw_harness *harness, bool went_well) {
    if (went_well)
        harness->error[0] = '\0';
    else
        tw_describe_fault(harness->instance, harness->error, sizeof harness->error);
    return went_well;
}

tw_status tw_harness_tick(tw_harness *harness) {
    if (!is_usable(harness))
        return TW_ERROR;
    tw_status status = tw_tick(harness->instance, tw_time_at(harness->now));
    note_outcome(harness, status != TW_ERROR);
    return status;
}

tw_status tw_harness_run(tw_harness *harness, int64_t period, int64_t duration) {
    if (can_advance(harness, duration) && period <= 0)
        note_mistake(harness, "the period must be above 0");
    tw_status status = tw_harness_tick(harness);
    for (; status == TW_RUNNING && duration >= period; duration -= period) {
        harness->now += period;
        status = tw_harness_tick(harness);
    }
    return status;
}

bool tw_harness_halt(tw_harness *harness, tw_stop_category category) {
    return is_usable(harness) &&
           note_outcome(harness, tw_halt(harness->instance, tw_time_at(harness->now), category));
}

bool tw_harness_poll(tw_harness *harness) {
    return is_usable(harness) &&
           note_outcome(harness, tw_poll(harness->instance, tw_time_at(harness->now)));
}

bool tw_harness_is_stopping(const tw_harness *harness) {
    return harness && harness->instance && tw_is_stopping(harness->instance);
}

tw_instance *tw_harness_instance(const tw_harness *harness) {
    return harness ? harness->instance : NULL;
}
