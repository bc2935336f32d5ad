/* A mobile arm that has to move a cube from one table to another. The task follows Iovino and
 * colleagues' "Learning Behavior Trees with Genetic Programming in Unpredictable Environments".
 *
 *     build/tickwood evolve examples/evolving/fetch.yaml -o fetch.xml \
 *         --plugin build/examples/libfetch.so
 *     build/tickwood run fetch.xml --plugin build/examples/libfetch.so --trace
 */
#include <stdlib.h>

#include <tickwood/evolve.h>
#include <tickwood/plugin.h>

typedef enum place { BETWEEN, PICK_TABLE, PLACE_TABLE, GRIPPER } place;

typedef struct room {
    uint64_t dice;
    place robot, cube;
    bool is_localised, head_is_up, is_tucked;
} room;

typedef enum skill {
    LOCALISE,
    HEAD_UP,
    HEAD_DOWN,
    TUCK,
    MOVE_TO_PICK,
    PICK,
    MOVE_TO_PLACE,
    PLACE,
    /* The rest are conditions. */
    IS_LOCALISED,
    HAS_CUBE,
    IS_CUBE_PLACED,
    SKILL_COUNT
} skill;

static const struct {
    const char *name;
    uint32_t ticks;
} skills[SKILL_COUNT] = {{"Localise", 3},    {"HeadUp", 1},  {"HeadDown", 1},    {"Tuck", 2},
                         {"MoveToPick", 5},  {"Pick", 3},    {"MoveToPlace", 5}, {"Place", 3},
                         {"IsLocalised", 1}, {"HasCube", 1}, {"IsCubePlaced", 1}};

static bool happens(room *r, double chance) {
    return tw_random_fraction(&r->dice) < chance;
}

static bool can_start(const room *r, skill what) {
    switch (what) {
    case MOVE_TO_PICK:
    case MOVE_TO_PLACE:
        return r->is_localised && r->head_is_up && r->is_tucked;
    case PICK:
        return !r->head_is_up && r->robot == r->cube;
    case PLACE:
        return !r->head_is_up && r->robot == PLACE_TABLE && r->cube == GRIPPER;
    case IS_LOCALISED:
        return r->is_localised;
    case HAS_CUBE:
        return r->cube == GRIPPER;
    case IS_CUBE_PLACED:
        return r->cube == PLACE_TABLE;
    default:
        return true;
    }
}

/* Somebody puts a cube that is dropped back on the first table. */
static bool move(room *r, place table) {
    if (r->cube == GRIPPER && happens(r, 0.05))
        r->cube = PICK_TABLE;
    r->is_localised = !happens(r, 0.1);
    r->robot = r->is_localised ? table : BETWEEN;
    return r->is_localised;
}

static bool finish(room *r, skill what) {
    switch (what) {
    case LOCALISE:
        return r->is_localised = !happens(r, 0.1);
    case HEAD_UP:
    case HEAD_DOWN:
        r->head_is_up = what == HEAD_UP;
        return true;
    case TUCK:
        return r->is_tucked = true;
    case MOVE_TO_PICK:
    case MOVE_TO_PLACE:
        return move(r, what == MOVE_TO_PICK ? PICK_TABLE : PLACE_TABLE);
    case PICK:
        r->is_tucked = false;
        r->cube = happens(r, 0.2) ? r->cube : GRIPPER;
        return r->cube == GRIPPER;
    case PLACE:
        r->is_tucked = false;
        r->cube = happens(r, 0.1) ? GRIPPER : PLACE_TABLE;
        return r->cube == PLACE_TABLE;
    default:
        return true;
    }
}

static tw_status tick(tw_node *node) {
    room *r = tw_context(node);
    skill what = (skill)node->record->behavior->variant;
    if (!can_start(r, what))
        return TW_FAILURE;
    if (skills[what].ticks > 1 && ++*(uint32_t *)tw_state(node) < skills[what].ticks)
        return TW_RUNNING;
    return finish(r, what) ? TW_SUCCESS : TW_FAILURE;
}

static void begin(void *context, uint64_t seed) {
    *(room *)context = (room){.dice = seed, .cube = PICK_TABLE};
}

/* There are two errands. Each has three things to get ready, a table to reach, a look down and the
 * work of the arm. */
static double progress(void *context) {
    const room *r = context;
    if (r->cube == PLACE_TABLE)
        return 1;
    bool has_cube = r->cube == GRIPPER;
    int steps = r->robot == (has_cube ? PLACE_TABLE : PICK_TABLE)
                    ? 4 + !r->head_is_up
                    : r->is_localised + r->head_is_up + r->is_tucked;
    return (6 * has_cube + steps) / 12.0;
}

TW_PLUGIN(registry) {
    room *r = malloc(sizeof *r);
    if (!r || !tw_add_cleanup(registry, free, r))
        return false;
    begin(r, 1); /* for `tickwood run` */
    for (int i = 0; i < SKILL_COUNT; i++) {
        bool takes_time = skills[i].ticks > 1;
        tw_behavior behavior = {.tick = tick,
                                .context = r,
                                .state_size = takes_time ? sizeof(uint32_t) : 0,
                                .flags = takes_time ? 0 : TW_INSTANT,
                                .variant = (uint16_t)i};
        tw_add_type(registry, &(tw_node_type){.name = skills[i].name,
                                              .kind = i < IS_LOCALISED ? TW_ACTION : TW_CONDITION,
                                              .behavior = &behavior});
    }
    return tw_add_evolve_world(
        registry, &(tw_evolve_world){.context = r, .begin = begin, .progress = progress});
}
