/* Where a plugin leaves its world for `tickwood evolve`. */
#include <tickwood/evolve.h>

#include "compile/registry.h"

bool tw_add_evolve_world(tw_registry *registry, const tw_evolve_world *world) {
    if (!registry)
        return false;
    if (registry->evolve_world)
        return tw_refuse(registry, "there is a world already");
    if (!world->begin || !world->progress || (world->entry_count && !world->sense))
        return tw_refuse(registry, "a world needs 'begin' and 'progress', and 'sense' for entries");
    registry->evolve_world = tw_arena_copy(&registry->arena, world, 1, sizeof *world);
    return registry->evolve_world || tw_refuse(registry, "out of memory");
}
