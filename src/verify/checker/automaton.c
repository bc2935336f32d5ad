/* Reading lbt's output, whose grammar is in its index.html. */
#include "verify/checker/automaton.h"

#include <stdlib.h>
#include <string.h>

#include "compile/text.h"
#include "verify/checker/pairs.h"

enum { MOST_MATCHED_STATES = 64 };

typedef struct listed_state {
    uint32_t first; /* of its transitions */
    uint32_t count;
    uint32_t marks;
    uint32_t merged; /* its number in the automaton, plus 1 */
} listed_state;

typedef struct reader {
    tw_workspace *work;
    const char *at;
    bool failed;
    tw_pair_table state_names; /* each note is an index of `states`, plus 1 */
    tw_pair_table mark_names;
    uint32_t mark_count;
    uint32_t initial_count;
    uint32_t initial;
    TW_VECTOR(listed_state) states;
    TW_VECTOR(tw_transition) transitions; /* each `to` is a number of `state_names` */
} reader;

static bool take(reader *r, const char *word) {
    r->at += strspn(r->at, " \n");
    bool found = !strncmp(r->at, word, strlen(word));
    r->at += found ? strlen(word) : 0;
    return found;
}

static uint32_t read_number(reader *r) {
    char *end = NULL;
    r->at += strspn(r->at, " \n");
    unsigned long number = strtoul(r->at, &end, 10);
    r->failed |= !tw_is_digit(*r->at) || number > UINT32_MAX;
    r->at = end;
    return (uint32_t)number;
}

static bool list_goes_on(reader *r) {
    return !r->failed && !take(r, "-1");
}

/* lbt makes only conjunctions of literals. */
static tw_transition read_transition(reader *r) {
    tw_transition transition = {.to = tw_number_pair(&r->state_names, read_number(r), 0)};
    for (uint32_t missing = 1; missing && !r->failed; missing--) {
        while (take(r, "&"))
            missing++;
        if (take(r, "t"))
            continue;
        uint64_t *letters = take(r, "!") ? &transition.forbids : &transition.needs;
        uint32_t letter = take(r, "p") ? read_number(r) : TW_MOST_LETTERS;
        r->failed |= letter >= TW_MOST_LETTERS;
        *letters |= UINT64_C(1) << letter % TW_MOST_LETTERS;
    }
    return transition;
}

static void read_state(reader *r) {
    uint32_t name = tw_number_pair(&r->state_names, read_number(r), 0);
    r->failed |= tw_pair_at(&r->state_names, name)->note != 0;
    tw_pair_at(&r->state_names, name)->note = r->states.count + 1;
    if (read_number(r)) {
        r->initial = r->states.count;
        r->initial_count++;
    }
    listed_state state = {.first = r->transitions.count};
    while (list_goes_on(r)) {
        uint32_t mark = tw_number_pair(&r->mark_names, read_number(r), 0) - 1;
        r->failed |= mark >= r->mark_count;
        state.marks |= 1U << mark % TW_MOST_MARKS;
    }
    for (; list_goes_on(r); state.count++) {
        tw_count_effort(r->work);
        TW_APPEND(r->work, r->transitions, read_transition(r));
    }
    TW_APPEND(r->work, r->states, state);
}

static bool read_states(reader *r) {
    uint32_t count = read_number(r);
    r->mark_count = read_number(r);
    while (!r->failed && r->states.count < count)
        read_state(r);
    r->at += strspn(r->at, " \n");
    /* A formula that nothing satisfies may have no state at all. */
    if (!count) {
        TW_APPEND(r->work, r->states, (listed_state){0});
        r->initial_count = 1;
    }
    return !r->failed && !*r->at && r->initial_count == 1 && r->mark_count <= TW_MOST_MARKS &&
           r->state_names.list.count == count + 1;
}

static uint32_t number_transitions(const reader *r, tw_pair_table *lists, listed_state state) {
    uint32_t list = 0;
    for (uint32_t i = 0; i < state.count; i++) {
        uint32_t words[sizeof(tw_transition) / sizeof(uint32_t)];
        memcpy(words, &r->transitions.items[state.first + i], sizeof words);
        list = tw_number_pair(lists, tw_number_list(lists, words, TW_COUNT(words)), list);
    }
    return list;
}

/* Once marks are on the transitions into a state, states with the same transitions are alike. */
static uint32_t merge_states(reader *r) {
    tw_pair_table lists = tw_new_pair_table(r->work, 0);
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->states.count; i++) {
        listed_state *state = &r->states.items[(r->initial + i) % r->states.count];
        tw_numbered_pair *list = tw_pair_at(&lists, number_transitions(r, &lists, *state));
        if (!list->note)
            list->note = ++count;
        state->merged = list->note;
    }
    return count;
}

static tw_automaton build(reader *r) {
    tw_arena *arena = r->work->lasting;
    tw_automaton automaton = {.state_count = merge_states(r), .mark_count = r->mark_count};
    automaton.states = TW_NEW_ARRAY(arena, tw_transitions, automaton.state_count);
    for (uint32_t i = 0; i < r->states.count; i++) {
        listed_state state = r->states.items[i];
        tw_transitions *out = &automaton.states[state.merged - 1];
        if (out->items)
            continue;
        *out = (tw_transitions){TW_NEW_ARRAY(arena, tw_transition, state.count), state.count};
        for (uint32_t k = 0; k < state.count; k++) {
            tw_transition in = r->transitions.items[state.first + k];
            listed_state to = r->states.items[tw_pair_at(&r->state_names, in.to)->note - 1];
            out->items[k] = (tw_transition){in.needs, in.forbids, to.merged - 1, to.marks};
        }
    }
    return automaton;
}

static bool can_match(const tw_automaton *automaton, tw_transitions own, tw_transitions others) {
    for (uint32_t i = 0; i < others.count; i++) {
        tw_transition other = others.items[i];
        bool is_matched = false;
        for (uint32_t k = 0; !is_matched && k < own.count; k++)
            is_matched = !(own.items[k].needs & ~other.needs) &&
                         !(own.items[k].forbids & ~other.forbids) &&
                         tw_leads_as_far(automaton, own.items[k], other);
        if (!is_matched)
            return false;
    }
    return true;
}

/* The largest direct simulation. lbt's automata guess where they need not, and a product of
 * several would multiply the guesses. */
static void find_matches(tw_workspace *work, tw_automaton *automaton) {
    uint32_t count = automaton->state_count;
    uint64_t *matches = automaton->matches = TW_NEW_ARRAY(work->lasting, uint64_t, count);
    memset(matches, 0xff, count * sizeof *matches);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t pair = 0; pair < count * count; pair++) {
            uint32_t one = pair / count;
            uint32_t other = pair % count;
            tw_count_effort(work);
            if (matches[one] >> other & 1 &&
                !can_match(automaton, automaton->states[one], automaton->states[other])) {
                matches[one] &= ~(UINT64_C(1) << other);
                has_changed = true;
            }
        }
    }
}

/* With no states if lbt fails. */
static tw_automaton translate(tw_workspace *work, const char *shape) {
    uint32_t lent_count = work->lent_count;
    reader r = {.work = work, .at = tw_run_lbt(work, shape)};
    r.state_names = tw_new_pair_table(work, 0);
    r.mark_names = tw_new_pair_table(work, 0);
    tw_automaton automaton = r.at && read_states(&r) ? build(&r) : (tw_automaton){0};
    if (automaton.state_count <= MOST_MATCHED_STATES)
        find_matches(work, &automaton);
    work->lent_count = lent_count;
    return automaton;
}

const tw_automaton *tw_automaton_of(tw_workspace *work, const char *shape) {
    tw_automaton *automaton = tw_map_get(&work->automata, 0, shape);
    if (!automaton) {
        tw_automaton made = translate(work, shape);
        automaton = tw_arena_copy(work->lasting, &made, 1, sizeof made);
        const char *key = tw_arena_string(work->lasting, shape);
        *tw_map_place(&work->automata, work->lasting, 0, key) = automaton;
    }
    if (!automaton->state_count)
        tw_abandon_check(work, "lbt failed on the formula; write it as several, with fewer "
                               "temporal operators in each");
    return automaton;
}
