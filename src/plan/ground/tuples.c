#include <string.h>

#include "plan/ground/grounder.h"

enum { WORK_BETWEEN_CHECKS = 1 << 13 };

void tw_ground_spend(tw_grounder *self) {
    if (self->work++ % WORK_BETWEEN_CHECKS == 0 && tw_is_spent(self->budget, 0))
        longjmp(self->escape, TW_GROUND_OUT_OF_BUDGET);
}

static bool is_tuple(const tw_ground_tuple *tuple, uint32_t head, const uint32_t *objects,
                     uint32_t count) {
    bool same = tuple->head == head;
    for (uint32_t i = 0; same && i < count; i++)
        same = tuple->objects[i] == objects[i];
    return same;
}

static tw_ground_tuple **slot_of(const tw_ground_table *table, uint32_t head,
                                 const uint32_t *objects, uint32_t count) {
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = head * golden;
    for (uint32_t i = 0; i < count; i++)
        hash = ((hash ^ hash >> 29) + objects[i]) * golden;
    for (size_t i = hash >> 32;; i++) {
        tw_ground_tuple **slot = &table->slots[i & (table->capacity - 1)];
        if (!*slot || is_tuple(*slot, head, objects, count))
            return slot;
    }
}

tw_ground_tuple *tw_ground_find(const tw_ground_table *table, uint32_t head,
                                const uint32_t *objects, uint32_t count) {
    return table->count ? *slot_of(table, head, objects, count) : NULL;
}

static void grow(tw_grounder *self, tw_arena *arena, tw_ground_table *table) {
    tw_ground_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 64;
    table->slots = TW_NEW_ARRAY(arena, tw_ground_tuple *, table->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        tw_ground_tuple *tuple = old.slots[i];
        tw_ground_spend(self);
        if (tuple)
            *slot_of(table, tuple->head, tuple->objects, tuple->count) = tuple;
    }
}

tw_ground_tuple *tw_ground_add(tw_grounder *self, tw_arena *arena, tw_ground_table *table,
                               uint32_t head, const uint32_t *objects, uint32_t count) {
    tw_ground_spend(self);
    if (table->count * 2 >= table->capacity)
        grow(self, arena, table);
    tw_ground_tuple **slot = slot_of(table, head, objects, count);
    if (!*slot) {
        *slot = tw_arena_take(arena, 1, sizeof **slot + count * sizeof *objects);
        (*slot)->head = head;
        (*slot)->count = count;
        memcpy((*slot)->objects, objects, count * sizeof *objects);
        table->count++;
    }
    return *slot;
}

tw_ground_tuple *tw_ground_atom(tw_grounder *self, tw_pddl_atom atom, bool adds) {
    uint32_t objects[TW_PDDL_LIMIT];
    uint32_t count = self->symbols[atom.symbol].parameters.count;
    objects[0] = 0;
    for (uint32_t i = 0; i < count; i++)
        objects[i] = tw_ground_object(self, atom.arguments[i]);
    return adds ? tw_ground_add(self, &self->scratch, &self->atoms, atom.symbol, objects, count)
                : tw_ground_find(&self->atoms, atom.symbol, objects, count);
}

bool tw_ground_has_type(tw_grounder *self, uint32_t object, uint32_t type) {
    if (!self->members[type]) {
        const tw_pddl_numbers *members = &self->problem->members[type];
        self->members[type] =
            TW_NEW_ARRAY(&self->scratch, uint64_t, self->problem->objects.count / 64 + 1);
        for (uint32_t i = 0; i < members->count; i++)
            tw_set_fact(self->members[type], members->items[i], true);
    }
    return tw_has_fact(self->members[type], object);
}

uint32_t tw_find_ground_atom(const tw_ground_task *task, tw_pddl_atom atom) {
    const tw_ground_tuple *tuple =
        tw_ground_find(&task->index->atoms, atom.symbol, atom.arguments,
                       task->problem->domain->symbols.items[atom.symbol].parameters.count);
    return tuple ? tuple->index - 1 : TW_NOT_IN_TASK;
}
