/* Merges the vertices that a model's signals cannot tell apart: the coarsest bisimulation, which
 * keeps every LTL and CTL verdict. Groups of vertices are split until, in each, all have the same
 * moves. A move is a label and the group that it leads to. */
#include <stdlib.h>
#include <string.h>

#include "verify/export/model.h"

typedef struct merger {
    tw_arena *arena;
    const tw_graph *graph;
    uint32_t *labels;        /* for each of the graph's, the model's */
    uint32_t *first_sources; /* by vertex, and one more */
    tw_vertex *sources;      /* of the edges that lead to it */
    uint32_t *groups;        /* by vertex */
    uint32_t *sizes;         /* by group */
    uint32_t group_count;
    uint64_t *moves; /* a vertex has them in the place of its edges, ascending */
    uint32_t *move_counts;
    /* Those whose moves have changed since they were last compared. */
    TW_VECTOR(tw_vertex) stale;
    bool *is_stale;
} merger;

/* Leaves one label for each set of signals, and returns how many that is. */
static uint32_t merge_labels(merger *m, tw_model *model) {
    tw_map known = {0};
    uint32_t count = 0;
    size_t width = model->word_count;
    m->labels = TW_NEW_ARRAY(m->arena, uint32_t, m->graph->label_count);
    for (uint32_t label = 0; label < m->graph->label_count; label++) {
        const uint32_t *words = model->label_words + label * width;
        void **first = tw_map_place(&known, m->arena, 0, tw_key_of_numbers(m->arena, words, width));
        if (!*first) {
            memmove(model->label_words + count * width, words, width * sizeof *words);
            m->labels[label] = count++;
            *first = &m->labels[label];
        }
        m->labels[label] = *(uint32_t *)*first;
    }
    return count;
}

static void list_sources(merger *m) {
    const tw_graph *graph = m->graph;
    uint32_t edge_count = graph->first_edges[graph->vertex_count];
    m->first_sources = TW_NEW_ARRAY(m->arena, uint32_t, (size_t)graph->vertex_count + 1);
    m->sources = TW_NEW_ARRAY(m->arena, tw_vertex, edge_count);
    for (uint32_t edge = 0; edge < edge_count; edge++)
        m->first_sources[graph->edges[edge].to]++;
    for (tw_vertex vertex = 0; vertex < graph->vertex_count; vertex++)
        m->first_sources[vertex + 1] += m->first_sources[vertex];
    for (tw_vertex vertex = 0; vertex < graph->vertex_count; vertex++)
        for (uint32_t edge = tw_first_edge(graph, vertex); edge < tw_edges_end(graph, vertex);
             edge++)
            m->sources[--m->first_sources[graph->edges[edge].to]] = vertex;
}

static uint64_t *moves_of(const merger *m, tw_vertex vertex) {
    return m->moves + m->graph->first_edges[vertex];
}

static int compare_moves(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void renew_moves(merger *m, tw_vertex vertex) {
    const tw_edge *edges = m->graph->edges + tw_first_edge(m->graph, vertex);
    uint32_t count = tw_edges_end(m->graph, vertex) - tw_first_edge(m->graph, vertex);
    uint64_t *moves = moves_of(m, vertex);
    for (uint32_t i = 0; i < count; i++)
        moves[i] = (uint64_t)m->labels[edges[i].label] << 32 | m->groups[edges[i].to];
    qsort(moves, count, sizeof *moves, compare_moves);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!kept || moves[i] != moves[kept - 1])
            moves[kept++] = moves[i];
    m->move_counts[vertex] = kept;
}

static int compare_vertices(const void *a, const void *b, void *context) {
    const merger *m = context;
    tw_vertex first = *(const tw_vertex *)a;
    tw_vertex second = *(const tw_vertex *)b;
    if (m->groups[first] != m->groups[second])
        return m->groups[first] < m->groups[second] ? -1 : 1;
    if (m->move_counts[first] != m->move_counts[second])
        return m->move_counts[first] < m->move_counts[second] ? -1 : 1;
    return memcmp(moves_of(m, first), moves_of(m, second),
                  m->move_counts[first] * sizeof(uint64_t));
}

static void mark_stale(merger *m, tw_vertex vertex) {
    if (!m->is_stale[vertex])
        (void)TW_PUSH(m->arena, m->stale, vertex);
    m->is_stale[vertex] = true;
}

static void split_off(merger *m, const tw_vertex *vertices, uint32_t count) {
    m->sizes[m->groups[*vertices]] -= count;
    m->sizes[m->group_count] = count;
    for (const tw_vertex *vertex = vertices; vertex != vertices + count; vertex++) {
        m->groups[*vertex] = m->group_count;
        for (uint32_t i = m->first_sources[*vertex]; i < m->first_sources[*vertex + 1]; i++)
            mark_stale(m, m->sources[i]);
    }
    m->group_count++;
}

static uint32_t count_alike(merger *m, const tw_vertex *sorted, uint32_t count) {
    uint32_t alike = 1;
    while (alike < count && !compare_vertices(sorted, sorted + alike, m))
        alike++;
    return alike;
}

/* These vertices lead to a new group, so they differ from the rest of their own. If there is no
 * rest, the largest part of them stays, which leaves the fewest stale. */
static void split_group(merger *m, const tw_vertex *sorted, uint32_t count) {
    uint32_t staying = count;
    uint32_t most = m->sizes[m->groups[*sorted]] == count ? 0 : count;
    for (uint32_t at = 0, alike = 0; at < count; at += alike) {
        alike = count_alike(m, sorted + at, count - at);
        staying = alike > most ? at : staying;
        most = alike > most ? alike : most;
    }
    for (uint32_t at = 0, alike = 0; at < count; at += alike) {
        alike = count_alike(m, sorted + at, count - at);
        if (at != staying)
            split_off(m, sorted + at, alike);
    }
}

static void split_until_stable(merger *m) {
    tw_vertex *sorted = TW_NEW_ARRAY(m->arena, tw_vertex, m->graph->vertex_count);
    while (m->stale.count) {
        uint32_t count = m->stale.count;
        m->stale.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            sorted[i] = m->stale.items[i];
            m->is_stale[sorted[i]] = false;
            renew_moves(m, sorted[i]);
        }
        qsort_r(sorted, count, sizeof *sorted, compare_vertices, m);
        for (uint32_t first = 0, end = 0; first < count; first = end) {
            while (end < count && m->groups[sorted[end]] == m->groups[sorted[first]])
                end++;
            split_group(m, sorted + first, end - first);
        }
    }
}

/* Groups are numbered by their first members, so vertex 0 stays the start. */
static tw_graph *graph_of_groups(const merger *m) {
    TW_VECTOR(tw_vertex) members = {0};
    uint32_t *numbers = TW_NEW_ARRAY(m->arena, uint32_t, m->group_count); /* from 1 */
    for (tw_vertex vertex = 0; vertex < m->graph->vertex_count; vertex++)
        if (!numbers[m->groups[vertex]] && TW_PUSH(m->arena, members, vertex))
            numbers[m->groups[vertex]] = members.count;

    TW_VECTOR(tw_edge) edges = {0};
    uint8_t *flags = TW_NEW_ARRAY(m->arena, uint8_t, members.count);
    uint32_t *first_edges = TW_NEW_ARRAY(m->arena, uint32_t, (size_t)members.count + 1);
    for (uint32_t i = 0; i < members.count; i++) {
        const uint64_t *moves = moves_of(m, members.items[i]);
        for (uint32_t j = 0; j < m->move_counts[members.items[i]]; j++)
            (void)TW_PUSH(m->arena, edges,
                          (tw_edge){numbers[(uint32_t)moves[j]] - 1, (uint32_t)(moves[j] >> 32)});
        flags[i] = m->graph->flags[members.items[i]] & TW_BETWEEN_TICKS;
        first_edges[i + 1] = edges.count;
    }
    tw_graph merged = {.program = m->graph->program,
                       .period = m->graph->period,
                       .vertex_count = members.count,
                       .explored_count = members.count,
                       .flags = flags,
                       .first_edges = first_edges,
                       .edges = edges.items};
    return tw_arena_copy(m->arena, &merged, 1, sizeof merged);
}

void tw_merge_vertices(tw_model *model) {
    tw_arena *arena = model->arena;
    const tw_graph *graph = model->graph;
    uint32_t count = graph->vertex_count;
    merger m = {.arena = arena,
                .graph = graph,
                .groups = TW_NEW_ARRAY(arena, uint32_t, count),
                .sizes = TW_NEW_ARRAY(arena, uint32_t, (size_t)count + 2),
                .group_count = 2,
                .moves = TW_NEW_ARRAY(arena, uint64_t, graph->first_edges[count]),
                .move_counts = TW_NEW_ARRAY(arena, uint32_t, count),
                .is_stale = TW_NEW_ARRAY(arena, bool, count)};
    uint32_t label_count = merge_labels(&m, model);
    list_sources(&m);
    for (tw_vertex vertex = 0; vertex < count; vertex++) {
        m.groups[vertex] = (graph->flags[vertex] & TW_BETWEEN_TICKS) != 0;
        m.sizes[m.groups[vertex]]++;
        mark_stale(&m, vertex);
    }
    split_until_stable(&m);
    tw_graph *merged = graph_of_groups(&m);
    merged->label_count = label_count;
    model->graph = merged;
}
