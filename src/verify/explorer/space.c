/* The breadth-first search. */
#include <stdlib.h>

#include "verify/explorer/explorer.h"

/* So that a tree with large states meets its budget before the machine's memory does. */
enum { BYTES_PER_STATE = 128, BYTES_BETWEEN_REPORTS = 1 << 20, RECENT_EDGES = 16 };

#define PUT(space, array, index, value)                                                    \
    ((space)->array.items =                                                                \
         tw_enlarge((space)->states.arena, (space)->array.items, &(space)->array.capacity, \
                    (size_t)(index) + 1, sizeof *(space)->array.items),                    \
     (space)->array.items[index] = (value))

static tw_vertex vertex_here(tw_space *space) {
    tw_bytes state = tw_encode_machine(&space->machine);
    uint32_t known = space->states.count;
    tw_vertex vertex = tw_number_of(&space->states, state.data, state.size);
    const tw_position *position = space->machine.position;
    if (vertex == known)
        PUT(space, flags, vertex,
            (uint8_t)((position->resume ? 0 : TW_BETWEEN_TICKS) |
                      (position->is_over ? TW_OVER : 0)));
    return vertex;
}

static uint32_t label_of_step(tw_space *space) {
    const tw_machine *machine = &space->machine;
    uint32_t known = space->labels.count;
    uint32_t label =
        tw_number_of(&space->labels, machine->facts.items, machine->facts.count * sizeof(tw_fact));
    if (label == known)
        PUT(space, first_facts, label + 1, (uint32_t)(space->labels.size / sizeof(tw_fact)));
    return label;
}

tw_edge tw_follow_choices(tw_space *space, tw_vertex from) {
    tw_decode_machine(&space->machine, tw_bytes_at(&space->states, from));
    tw_take_step(&space->machine);
    tw_vertex to = vertex_here(space);
    return (tw_edge){to, label_of_step(space)};
}

tw_space *tw_open_space(tw_arena *arena, const tw_program *program,
                        const tw_surroundings *surroundings, const uint32_t *probes,
                        uint32_t probe_count, tw_side side) {
    tw_space *space = TW_NEW(arena, tw_space);
    space->machine.model =
        (tw_model){.arena = arena,
                   .source = program,
                   .surroundings = surroundings,
                   .side = side,
                   .probes = tw_arena_copy(arena, probes, probe_count, sizeof *probes),
                   .probe_count = probe_count};
    space->states.arena = space->labels.arena = arena;
    space->graph = (tw_graph){.program = program, .period = surroundings->period};
    tw_start_machine(&space->machine);
    PUT(space, first_edges, 0, 0);
    PUT(space, first_facts, 0, 0);
    vertex_here(space);
    return space;
}

void tw_close_space(tw_space *space) {
    if (!space)
        return;
    tw_stop_machine(&space->machine);
    tw_free_byte_set(&space->states);
    tw_free_byte_set(&space->labels);
    free(space->flags.items);
    free(space->first_edges.items);
    free(space->edges.items);
    free(space->first_facts.items);
}

/* Choices that come to the same are mostly close together, and a repeated edge does no harm. */
static void add_edge(tw_space *space, uint32_t first, tw_edge edge) {
    uint32_t count = space->edge_count;
    for (uint32_t i = count - first > RECENT_EDGES ? count - RECENT_EDGES : first; i < count; i++)
        if (space->edges.items[i].to == edge.to && space->edges.items[i].label == edge.label)
            return;
    PUT(space, edges, count, edge);
    space->edge_count++;
}

/* `*work` counts the bytes that have been gone over since the budget was last asked. */
static bool is_within(tw_space *space, const tw_budget *budget, size_t *work) {
    uint64_t most = budget->most_states < INT32_MAX ? budget->most_states : INT32_MAX;
    uint64_t bytes = space->states.size + space->labels.size + space->machine.contents.size +
                     (uint64_t)space->edge_count * sizeof(tw_edge);
    if (space->states.count > most || bytes > most * BYTES_PER_STATE + BYTES_BETWEEN_REPORTS ||
        space->edge_count == INT32_MAX || space->labels.size > UINT32_MAX)
        return false;
    *work += space->machine.state_size + space->machine.facts.count * (size_t)BYTES_PER_STATE;
    if (*work < BYTES_BETWEEN_REPORTS || !budget->may_go_on)
        return true;
    *work = 0;
    return budget->may_go_on(budget->context, space->states.count);
}

static bool explore_vertex(tw_space *space, tw_vertex vertex, const tw_budget *budget,
                           size_t *work) {
    uint32_t first = space->edge_count;
    space->machine.choices.count = 0;
    do {
        if (!is_within(space, budget, work)) {
            space->edge_count = first;
            return false;
        }
        add_edge(space, first, tw_follow_choices(space, vertex));
    } while (tw_next_choices(&space->machine));
    PUT(space, first_edges, vertex + 1, space->edge_count);
    return true;
}

const tw_graph *tw_explore(tw_space *space, const tw_budget *budget) {
    tw_graph *graph = &space->graph;
    size_t work = 0;
    while (graph->explored_count < space->states.count &&
           explore_vertex(space, graph->explored_count, budget, &work))
        graph->explored_count++;
    graph->vertex_count = space->states.count;
    graph->flags = space->flags.items;
    graph->first_edges = space->first_edges.items;
    graph->edges = space->edges.items;
    graph->label_count = space->labels.count;
    graph->first_facts = space->first_facts.items;
    graph->facts = (const tw_fact *)space->labels.bytes;
    return graph;
}
