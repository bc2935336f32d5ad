#include "edit/rehearsal.h"

#include <tickwood/executor.h>
#include <tickwood/host.h>
#include <tickwood/machine.h>
#include <tickwood/program.h>

#include "compile/registry.h"
#include "console/values.h"
#include "scenario/load_entries.h"
#include "scenario/player.h"

enum { MOST_TICKS = 10000, MOST_ITEMS = 200000, FAULT_SIZE = 500 };
/* No page is served meanwhile. */
#define LONGEST_RUN (10 * TW_SECOND)

typedef struct rehearsal {
    const tw_edit_reading *reading;
    tw_arena arena;
    /* The editor's, with substitutes and an arena of its own. */
    tw_registry registry;
    tw_load_options load;
    tw_scenario *scenario;
    tw_player *player;
    tw_program *program;
    tw_instance *instance;
    uint32_t *elements; /* by node */
    char *letters;      /* by element, in this tick */
    uint32_t *visited;  /* the elements that have one */
    uint32_t visit_count;
    json_t **values; /* by entry, as they were last told */
    uint32_t *writes;
    size_t items;
    json_t *ticks;
    json_t *findings;
} rehearsal;

static void take_finding(void *context, const tw_diagnostic *found) {
    rehearsal *r = context;
    json_array_append_new(r->findings, tw_finding_of(r->reading, found));
}

static void report_at(rehearsal *r, tw_node_id node, const char *message) {
    const tw_node_info *info = tw_node_at(r->program, node);
    take_finding(r, &(tw_diagnostic){.is_error = true,
                                     .file = info ? info->file : "tickwood",
                                     .line = info ? info->line : 0,
                                     .column = info ? info->column : 0,
                                     .message = message});
}

static tw_status succeed(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

static void stand_in_for_the_rest(rehearsal *r) {
    static const tw_behavior success = {.tick = succeed};
    for (uint32_t i = 0; i < r->reading->count; i++) {
        const tw_written *leaf = &r->reading->elements[i];
        if (leaf->role == TW_ROLE_FOREIGN_LEAF &&
            !tw_map_get(&r->registry.substitutes, 0, leaf->type_name))
            tw_add_substitute(&r->registry, &(tw_node_type){.name = leaf->type_name,
                                                            .kind = TW_ACTION,
                                                            .behavior = &success,
                                                            .open_ports = true});
    }
}

/* Nothing can stand in for a control, and a plugin's may act on the world. */
static bool place_nodes(rehearsal *r) {
    for (tw_node_id node = 0; node < tw_node_count(r->program); node++) {
        const tw_node_info *info = tw_node_at(r->program, node);
        const tw_written *element = tw_written_at(r->reading, info->file, info->line, info->column);
        if (!element || (tw_map_get(&r->registry.types, 0, info->type_name) == info->type &&
                         !(info->type->behavior->flags & TW_PURE))) {
            report_at(r, node, "the editor runs a plugin's node only if it is pure; use `run`");
            return false;
        }
        r->elements[node] = (uint32_t)(element - r->reading->elements);
    }
    return true;
}

/* Those of topics, whose fields the tree may read. */
static bool add_typed_entries(rehearsal *r, const tw_load_options *host) {
    for (size_t i = 0; host->entry_types && i < host->entry_count; i++)
        if (host->entry_types[i] &&
            !tw_add_typed_entries(&r->load, &r->arena, &host->entries[i], &host->entry_types[i], 1))
            return false;
    return true;
}

static bool compile(rehearsal *r, const tw_edit_setup *setup, const tw_document *scenario) {
    r->scenario =
        scenario ? tw_scenario_load(scenario, &r->load) : tw_scenario_create(TW_DEFAULT_PERIOD);
    r->player = r->scenario ? tw_player_create(r->scenario, &r->registry, NULL, NULL) : NULL;
    if (!r->player || !add_typed_entries(r, &setup->load) ||
        !tw_add_entries(&r->load, &r->arena, r->scenario->keys.items, r->scenario->keys.count))
        return false;
    stand_in_for_the_rest(r);
    tw_source source = *r->reading->source;
    source.registry = &r->registry;
    tw_tree_parameters parameters = {0};
    if (!tw_join_parameters(&parameters, &r->arena, &r->scenario->parameters) ||
        !tw_join_parameters(&parameters, &r->arena, setup->given_parameters))
        return false;
    tw_supply_parameters(&source, &parameters);
    r->program = tw_compile(&source, &r->load);
    return r->program != NULL;
}

static bool start(rehearsal *r) {
    r->instance = tw_instance_create(r->program);
    r->elements = TW_NEW_ARRAY(&r->arena, uint32_t, tw_node_count(r->program));
    r->letters = TW_NEW_ARRAY(&r->arena, char, r->reading->count);
    r->visited = TW_NEW_ARRAY(&r->arena, uint32_t, r->reading->count);
    r->values = TW_NEW_ARRAY(&r->arena, json_t *, tw_entry_count(r->program));
    r->writes = TW_NEW_ARRAY(&r->arena, uint32_t, tw_entry_count(r->program));
    tw_player_report_to(r->player, &r->load);
    return r->instance && r->elements && r->letters && r->visited && r->values && r->writes &&
           place_nodes(r) && tw_player_start(r->player, r->program, r->instance);
}

static void notify(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    rehearsal *r = context;
    if (event->kind != TW_EVENT_ANSWERED && event->kind != TW_EVENT_HALTED)
        return;
    uint32_t element = r->elements[event->node];
    if (!r->letters[element])
        r->visited[r->visit_count++] = element;
    r->letters[element] = "irsfkeh"[event->kind == TW_EVENT_HALTED ? TW_ERROR + 1 : event->status];
}

static json_t *take_statuses(rehearsal *r) {
    json_t *statuses = json_array();
    for (uint32_t i = 0; i < r->visit_count; i++) {
        char *letter = &r->letters[r->visited[i]];
        json_array_append_new(statuses, json_pack("[is#]", (int)r->visited[i], letter, 1));
        *letter = '\0';
    }
    r->items += r->visit_count;
    r->visit_count = 0;
    return statuses;
}

static json_t *take_values(rehearsal *r) {
    json_t *changes = json_array();
    for (tw_entry entry = 0; entry < tw_entry_count(r->program); entry++) {
        const tw_entry_info *info = tw_entry_at(r->program, entry);
        uint32_t writes = tw_entry_stamp(r->instance, entry).writes;
        if (info->subtree != TW_NO_NODE || writes == r->writes[entry])
            continue;
        r->writes[entry] = writes;
        tw_value value = tw_read(r->instance, entry);
        json_t *text = value.type == TW_NONE ? json_string("") : tw_shown_value(value);
        if (json_equal(text, r->values[entry])) {
            json_decref(text);
            continue;
        }
        json_t *change = json_pack("[oo]", tw_shown_text(info->name), text);
        r->values[entry] = json_array_append_new(changes, change) ? NULL : text;
        r->items++;
    }
    return changes;
}

static json_t *waiting_parts(rehearsal *r) {
    json_t *waiting = json_array();
    for (tw_part part = {0}; tw_next_part(r->instance, &part);)
        if (part.is_waiting)
            json_array_append_new(waiting, json_integer(r->elements[part.node]));
    return waiting;
}

/* Returns whether it came to its end. */
static bool play(rehearsal *r) {
    static const atomic_int never = 0;
    int64_t deadline = tw_now().steady + LONGEST_RUN;
    tw_observer observer = {.notify = notify, .context = r};
    tw_progress progress = {0};
    tw_observe(r->instance, &observer);
    while (!progress.over && progress.ticks < MOST_TICKS && r->items < MOST_ITEMS &&
           tw_now().steady < deadline) {
        double time = (double)tw_player_time(r->player) / TW_SECOND;
        progress = tw_play(r->player, 1, &never);
        json_array_append_new(r->ticks, json_pack("{sf ss so so so}", "time", time, "status",
                                                  tw_status_name(progress.status), "statuses",
                                                  take_statuses(r), "values", take_values(r),
                                                  "waiting", waiting_parts(r)));
    }
    tw_unobserve(r->instance, &observer);
    if (progress.status == TW_ERROR) {
        char fault[FAULT_SIZE];
        tw_describe_fault(r->instance, fault, sizeof fault);
        report_at(r, tw_last_fault(r->instance)->node, fault);
    }
    return progress.over;
}

static void take_apart(rehearsal *r) {
    /* Not tw_instance_destroy, which would wait on the real clock for a clean-up to end. */
    if (r->instance) {
        tw_instance_fini(r->instance);
        tw_resize(&r->registry.allocator, r->instance, 0);
    }
    tw_program_destroy(r->program);
    tw_player_destroy(r->player);
    tw_scenario_destroy(r->scenario);
    tw_arena_free(&r->registry.arena);
    tw_arena_free(&r->arena);
}

json_t *tw_rehearse(const tw_edit_setup *setup, const tw_edit_reading *reading,
                    const tw_document *scenario, const char *tree) {
    rehearsal r = {.reading = reading,
                   .arena.allocator = &tw_libc_allocator,
                   .registry = *setup->registry,
                   .load = {.tree = tree ? tree : setup->load.tree,
                            .dialect = setup->load.dialect,
                            .nav2 = setup->load.nav2,
                            .report = take_finding,
                            .report_context = &r},
                   .ticks = json_array(),
                   .findings = json_array()};
    r.registry.arena = (tw_arena){.allocator = &r.registry.allocator};
    r.registry.substitutes = (tw_map){0};
    bool is_cut = compile(&r, setup, scenario) && start(&r) && !play(&r);
    take_apart(&r);
    return json_pack("{ss so sb so}", "type", "ran", "ticks", r.ticks, "cut", is_cut, "findings",
                     r.findings);
}
