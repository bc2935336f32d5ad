/* A group is some steps' moments, in the plan's order. It is split into groups that share no wait,
 * or else into groups that wholly follow each other, or else into lanes. */
#include "plan/tree/shape.h"

enum {
    DEEPEST_SPLIT = 12,  /* below that, lanes keep the tree shallow */
    LONGEST_SEARCH = 256 /* moments, for a lane that a step can join */
};

typedef struct shaper {
    tw_arena *arena;
    const tw_pddl_numbers *order;
    tw_plan_shape shape;
    uint32_t group;
    uint32_t *groups;     /* by step: the last that had it */
    uint32_t *places;     /* by moment: its place in that group */
    uint32_t *seen_by;    /* by moment: the last start whose search came to it */
    tw_plan_part **ended; /* by step: the lane whose last step it is */
    uint32_t lane_count;
} shaper;

typedef TW_VECTOR(tw_pddl_numbers) group_list;

static bool is_in_group(const shaper *self, tw_plan_moment moment) {
    return self->groups[moment / 2] == self->group;
}

static tw_plan_part *new_part(shaper *self, tw_shape_kind kind, uint32_t step) {
    tw_plan_part *part = TW_NEW(self->arena, tw_plan_part);
    *part = (tw_plan_part){.kind = kind, .step = step};
    return part;
}

static uint32_t leader_of(uint32_t *leaders, uint32_t place) {
    while (leaders[place] != place)
        place = leaders[place] = leaders[leaders[place]];
    return place;
}

static void unite(uint32_t *leaders, uint32_t a, uint32_t b) {
    a = leader_of(leaders, a);
    b = leader_of(leaders, b);
    leaders[a > b ? a : b] = a > b ? b : a;
}

static group_list split_apart(shaper *self, tw_pddl_numbers group) {
    uint32_t *leaders = TW_NEW_ARRAY(self->arena, uint32_t, group.count);
    for (uint32_t place = 0; place < group.count; place++) {
        tw_plan_moment moment = group.items[place];
        leaders[place] = self->places[moment & ~1U];
        for (uint32_t i = 0; i < self->order[moment].count; i++)
            if (is_in_group(self, self->order[moment].items[i]))
                unite(leaders, place, self->places[self->order[moment].items[i]]);
    }
    group_list pieces = {0};
    uint32_t *piece_of = TW_NEW_ARRAY(self->arena, uint32_t, group.count);
    for (uint32_t place = 0; place < group.count; place++) {
        uint32_t leader = leader_of(leaders, place);
        if (leader == place) {
            piece_of[place] = pieces.count;
            (void)TW_PUSH(self->arena, pieces, (tw_pddl_numbers){0});
        }
        (void)TW_PUSH(self->arena, pieces.items[piece_of[leader]], group.items[place]);
    }
    return pieces;
}

/* A cut lies just before a place. It parts the group in turn if no step is running there, and each
 * first moment after it waits for each last moment before it. */
typedef struct cut {
    uint32_t first_cut; /* from which this place is a first moment */
    uint32_t last_cut;  /* up to which it is a last one */
    /* How each count differs from that of the cut before. */
    int64_t firsts;
    int64_t lasts;
    int64_t links;
} cut;

static void note_wait(cut *cuts, uint32_t earlier, uint32_t later) {
    if (cuts[later].first_cut <= earlier)
        cuts[later].first_cut = earlier + 1;
    if (cuts[earlier].last_cut > later)
        cuts[earlier].last_cut = later;
}

static cut *find_reaches(shaper *self, tw_pddl_numbers group) {
    cut *cuts = TW_NEW_ARRAY(self->arena, cut, group.count + 2);
    for (uint32_t place = 0; place < group.count; place++) {
        tw_plan_moment moment = group.items[place];
        cuts[place].last_cut = group.count;
        if (moment % 2)
            note_wait(cuts, self->places[moment - 1], place);
        for (uint32_t i = 0; i < self->order[moment].count; i++)
            if (is_in_group(self, self->order[moment].items[i]))
                note_wait(cuts, self->places[self->order[moment].items[i]], place);
    }
    return cuts;
}

static cut *count_at_cuts(shaper *self, tw_pddl_numbers group) {
    cut *cuts = find_reaches(self, group);
    for (uint32_t place = 0; place < group.count; place++) {
        uint32_t from = cuts[place].first_cut;
        cuts[from].firsts++;
        cuts[place + 1].firsts--;
        cuts[place + 1].lasts++;
        cuts[cuts[place].last_cut + 1].lasts--;
        tw_pddl_numbers waits = self->order[group.items[place]];
        for (uint32_t i = 0; i < waits.count; i++) {
            if (!is_in_group(self, waits.items[i]))
                continue;
            uint32_t to = cuts[self->places[waits.items[i]]].last_cut;
            cuts[from].links += from <= to;
            cuts[to + 1].links -= from <= to;
        }
    }
    return cuts;
}

static group_list split_in_turn(shaper *self, tw_pddl_numbers group) {
    const cut *cuts = count_at_cuts(self, group);
    group_list pieces = {0};
    cut sum = {0};
    int64_t running = 0;
    for (uint32_t place = 0; place < group.count; place++) {
        sum.firsts += cuts[place].firsts;
        sum.lasts += cuts[place].lasts;
        sum.links += cuts[place].links;
        if (!place || (!running && sum.links == sum.firsts * sum.lasts))
            (void)TW_PUSH(self->arena, pieces, (tw_pddl_numbers){.items = group.items + place});
        pieces.items[pieces.count - 1].count++;
        running += group.items[place] % 2 ? -1 : 1;
    }
    return pieces;
}

/* The nearest step that must end before this start, and is the last of its lane. */
static bool find_forerunner(shaper *self, tw_plan_moment start, uint32_t *step) {
    tw_plan_moment queue[LONGEST_SEARCH] = {start};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        tw_plan_moment moment = queue[next];
        *step = moment / 2;
        if (moment % 2 && self->ended[*step])
            return true;
        tw_pddl_numbers waits = self->order[moment];
        for (uint32_t i = 0; i < waits.count + moment % 2 && count < LONGEST_SEARCH; i++) {
            tw_plan_moment earlier = i < waits.count ? waits.items[i] : moment - 1;
            if (is_in_group(self, earlier) && self->seen_by[earlier] != start + 1) {
                self->seen_by[earlier] = start + 1;
                queue[count++] = earlier;
            }
        }
    }
    return false;
}

static void join_a_lane(shaper *self, tw_plan_part *together, uint32_t step) {
    uint32_t forerunner = 0;
    if (find_forerunner(self, 2 * step, &forerunner)) {
        self->ended[step] = self->ended[forerunner];
        self->ended[forerunner] = NULL;
        self->shape.lanes[step] = self->shape.lanes[forerunner];
    } else {
        self->ended[step] = new_part(self, TW_IN_TURN, 0);
        self->shape.lanes[step] = ++self->lane_count;
        (void)TW_PUSH(self->arena, together->parts, self->ended[step]);
    }
    (void)TW_PUSH(self->arena, self->ended[step]->parts, new_part(self, TW_ONE_STEP, step));
}

/* A part that has one part is that. */
static const tw_plan_part *simplest(const tw_plan_part *part) {
    return part->parts.count == 1 ? part->parts.items[0] : part;
}

static const tw_plan_part *split_into_lanes(shaper *self, tw_pddl_numbers group) {
    tw_plan_part *together = new_part(self, TW_TOGETHER, 0);
    const uint32_t *lanes = self->shape.lanes;
    for (uint32_t place = 0; place < group.count; place++) {
        tw_plan_moment moment = group.items[place];
        if (moment % 2 == 0)
            join_a_lane(self, together, moment / 2);
        for (uint32_t i = 0; i < self->order[moment].count; i++) {
            tw_plan_moment earlier = self->order[moment].items[i];
            if (is_in_group(self, earlier) && lanes[earlier / 2] != lanes[moment / 2])
                (void)TW_PUSH(self->arena, self->shape.waits[moment], earlier);
        }
    }
    for (uint32_t i = 0; i < together->parts.count; i++)
        together->parts.items[i] = simplest(together->parts.items[i]);
    return simplest(together);
}

static const tw_plan_part *shape_group(shaper *self, tw_pddl_numbers group, uint32_t depth) {
    if (group.count == 2)
        return new_part(self, TW_ONE_STEP, group.items[0] / 2);
    self->group++;
    for (uint32_t place = 0; place < group.count; place++) {
        self->groups[group.items[place] / 2] = self->group;
        self->places[group.items[place]] = place;
    }
    group_list pieces = split_apart(self, group);
    tw_shape_kind kind = pieces.count > 1 ? TW_TOGETHER : TW_IN_TURN;
    if (kind == TW_IN_TURN)
        pieces = split_in_turn(self, group);
    if (pieces.count == 1 || depth == DEEPEST_SPLIT)
        return split_into_lanes(self, group);
    tw_plan_part *part = new_part(self, kind, 0);
    for (uint32_t i = 0; i < pieces.count; i++)
        (void)TW_PUSH(self->arena, part->parts, shape_group(self, pieces.items[i], depth + 1));
    return part;
}

tw_plan_shape tw_shape_plan(tw_arena *arena, const tw_valid_plan *plan) {
    uint32_t steps = plan->plan.count;
    tw_pddl_numbers all = {.count = 2 * steps};
    all.items = tw_arena_copy(arena, plan->order, all.count, sizeof *all.items);
    tw_plan_order order = tw_order_plan(arena, plan);
    shaper self = {.arena = arena,
                   .order = order.waits,
                   .shape = {.waits = TW_NEW_ARRAY(arena, tw_pddl_numbers, all.count),
                             .lanes = TW_NEW_ARRAY(arena, uint32_t, steps),
                             .pauses = order.pauses},
                   .groups = TW_NEW_ARRAY(arena, uint32_t, steps),
                   .places = TW_NEW_ARRAY(arena, uint32_t, all.count),
                   .seen_by = TW_NEW_ARRAY(arena, uint32_t, all.count),
                   .ended = TW_NEW_ARRAY(arena, tw_plan_part *, steps)};
    self.shape.whole = shape_group(&self, all, 0);
    if (self.shape.whole->kind != TW_IN_TURN) {
        tw_plan_part *whole = new_part(&self, TW_IN_TURN, 0);
        (void)TW_PUSH(arena, whole->parts, self.shape.whole);
        self.shape.whole = whole;
    }
    return self.shape;
}
