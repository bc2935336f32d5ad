/* UpdateStateVector, which joins entries into the observation that a policy takes. */
#include "nodes/vectors.h"

enum { MOST_PARTS = 12 };
enum { OUTPUT = MOST_PARTS, BINS, CLIP, TIMELESS, POOLING, MAX_AGE, REASON, FAULTY_PART };

#define POOLINGS "min|max|mean|first"
enum { POOL_MIN = 1, POOL_MAX, POOL_MEAN, POOL_FIRST };

typedef struct part {
    tw_vector vector;
    size_t bins;
    double clip; /* 0 for none */
} part;

/* The lists that have an item for each part, or none at all. */
typedef struct settings {
    tw_value bins;
    tw_value clip;
    uint32_t timeless; /* a bit for each part */
} settings;

static settings settings_of(tw_node *node) {
    const tw_value *timeless = tw_port_value(node, TIMELESS);
    settings read = {*tw_port_value(node, BINS), *tw_port_value(node, CLIP), 0};
    for (uint32_t i = 0; i < timeless->size; i++)
        read.timeless |= 1U << (timeless->as.items[i].as.integer - 1);
    return read;
}

TW_INLINE tw_reason open_part(tw_node *node, const settings *given, uint32_t port, part *opened) {
    tw_reason doubt = tw_open_vector(node, port, &opened->vector);
    if (doubt)
        return doubt;
    size_t count = opened->vector.count;
    int64_t bins = given->bins.size ? given->bins.as.items[port].as.integer : 0;
    opened->bins = bins ? (size_t)bins : count;
    opened->clip = given->clip.size ? given->clip.as.items[port].as.real : 0;
    if (count && (uint64_t)bins <= count)
        return NULL;
    tw_close_vector(node, &opened->vector);
    return &tw_wrong_length;
}

/* A NaN stays one. */
TW_INLINE double item_of(const part *from, size_t index) {
    double item = tw_vector_item(&from->vector, index);
    if (from->clip == 0)
        return item;
    return item > from->clip ? from->clip : item < -from->clip ? -from->clip : item;
}

/* Not finite if any item of the bin is not. */
static double pool(const part *from, size_t bin, uint32_t pooling) {
    size_t first = (size_t)((uint64_t)bin * from->vector.count / from->bins);
    size_t end = (size_t)((uint64_t)(bin + 1) * from->vector.count / from->bins);
    double pooled = item_of(from, first);
    for (size_t i = first + 1; i < end && tw_is_finite(pooled); i++) {
        double item = item_of(from, i);
        if (pooling == POOL_MEAN)
            pooled += item;
        else if (!tw_is_finite(item) || (pooling == POOL_MIN && item < pooled) ||
                 (pooling == POOL_MAX && item > pooled))
            pooled = item;
    }
    return pooling == POOL_MEAN ? pooled / (double)(end - first) : pooled;
}

TW_INLINE bool copy_part(tw_node *node, const part *from, tw_value *to) {
    uint32_t pooling = 0;
    if (from->bins != from->vector.count)
        tw_get_choice(node, POOLING, POOLINGS, &pooling);
    for (size_t i = 0; i < from->bins; i++) {
        double real = pooling ? pool(from, i, pooling) : item_of(from, i);
        if (!tw_is_finite(real))
            return false;
        to[i] = tw_real(real);
    }
    return true;
}

typedef struct assembly {
    part parts[MOST_PARTS];
    uint32_t count; /* of the parts that are open */
    size_t length;
    tw_reason doubt;
    uint32_t culprit; /* from 1 */
} assembly;

/* It looks at every part, also past a bad one, so that each one's age counts from its write. */
static void open_parts(tw_node *node, assembly *all) {
    settings given = settings_of(node);
    int64_t oldest = 0;
    uint32_t oldest_part = 0;
    for (uint32_t port = 0; port < MOST_PARTS && tw_is_bound(node, port); port++) {
        int64_t age = tw_look_at(node, port).age;
        if (age > oldest && !(given.timeless >> port & 1)) {
            oldest = age;
            oldest_part = port + 1;
        }
        if (all->doubt)
            continue;
        all->culprit = port + 1;
        all->doubt = open_part(node, &given, port, &all->parts[port]);
        if (!all->doubt)
            all->length += all->parts[all->count++].bins;
    }
    if (all->doubt)
        return;
    all->doubt = all->count ? tw_check_age(node, MAX_AGE, oldest) : &tw_no_value;
    all->culprit = oldest_part;
}

/* False after an error. */
static bool write_parts(tw_node *node, assembly *all) {
    tw_value *own = tw_rewrite_reals(node, OUTPUT, all->length);
    tw_value *items = own ? own : tw_take_items(node, all->length);
    if (!items)
        return false;
    tw_value *next = items;
    for (uint32_t i = 0; i < all->count; next += all->parts[i++].bins) {
        if (copy_part(node, &all->parts[i], next))
            continue;
        all->doubt = &tw_not_finite;
        all->culprit = i + 1;
        if (!own)
            tw_pool_give(tw_instance_of(node), items);
        return true;
    }
    return own || tw_give_reals(node, OUTPUT, items, all->length);
}

static tw_status update(tw_node *node) {
    assembly all; /* its parts are filled as they are opened */
    all.count = all.culprit = 0;
    all.length = 0;
    all.doubt = NULL;
    open_parts(node, &all);
    bool is_sound = all.doubt || write_parts(node, &all);
    for (uint32_t i = 0; i < all.count; i++)
        tw_close_vector(node, &all.parts[i].vector);
    if (!is_sound || (all.doubt && !tw_withdraw(node, OUTPUT)) ||
        !tw_set_if_bound(node, FAULTY_PART, tw_int(all.doubt ? all.culprit : 0)))
        return TW_ERROR;
    return tw_answer_because(node, REASON, all.doubt ? TW_FAILURE : TW_SUCCESS, all.doubt);
}

const tw_behavior tw_update_state_vector = {.tick = update,
                                            .watch_count = MOST_PARTS,
                                            .memory_size = MOST_PARTS * sizeof(tw_watch),
                                            .flags = TW_PURE | TW_INSTANT};

static bool is_within(tw_value list, double least, double most) {
    for (uint32_t i = 0; i < list.size; i++) {
        double item = tw_vector_item(&(tw_vector){.items = list.as.items}, i);
        if (!(item >= least && item <= most))
            return false;
    }
    return true;
}

static const char *check(const tw_node *node) {
    uint32_t count = 0;
    for (uint32_t port = 0; port < MOST_PARTS; port++)
        if (tw_is_bound(node, port) && port != count++)
            return "its parts must be numbered from part1, with no gap";
    for (uint32_t port = 0; port < count; port++)
        if (node->record->links[port] == node->record->links[OUTPUT])
            return "its output cannot be one of its parts";
    tw_value bins = tw_literal(node, BINS);
    tw_value clip = tw_literal(node, CLIP);
    if ((bins.size && bins.size != count) || (clip.size && clip.size != count))
        return "'bins' and 'clip' must have one number for each part";
    if (!is_within(bins, 0, UINT32_MAX) || !is_within(clip, 0, __DBL_MAX__))
        return "'bins' and 'clip' must be finite, and not negative";
    return is_within(tw_literal(node, TIMELESS), 1, count)
               ? NULL
               : "'timeless' must list the numbers of parts that it has";
}

#define PART(number) \
    { .name = "part" #number, .description = "The next part." }
#define SETTING(its_name, of, text)                                                       \
    {                                                                                     \
        .name = (its_name), .type = TW_LIST, .item_type = (of), .flags = TW_LITERAL_ONLY, \
        .description = (text)                                                             \
    }

static const tw_port ports[] = {
    {.name = "part1",
     .flags = TW_SOURCE,
     .description = "The first part: a number, a list, an array or a Twist."},
    PART(2),
    PART(3),
    PART(4),
    PART(5),
    PART(6),
    PART(7),
    PART(8),
    PART(9),
    PART(10),
    PART(11),
    PART(12),
    {.name = "output_state",
     .direction = TW_OUT,
     .type = TW_LIST,
     .item_type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The parts' numbers, in order. A failure empties it."},
    SETTING("bins", TW_INT, "For each part, how many numbers it is reduced to; 0 keeps them all."),
    SETTING("clip", TW_REAL,
            "For each part, the largest magnitude, to which infinities are cut too; 0 for none."),
    SETTING("timeless", TW_INT, "The numbers of the parts that never go stale, such as a goal."),
    {.name = "pooling",
     .type = TW_TEXT,
     .choices = POOLINGS,
     .default_text = "min",
     .flags = TW_LITERAL_ONLY,
     .description = "What stands for the numbers of a bin."},
    TW_MAX_AGE_PORT("1000"),
    TW_REASON_PORT("`no_value`, `stale`, `not_finite`, `not_numbers` or `wrong_length`."),
    {.name = "faulty_part",
     .direction = TW_OUT,
     .type = TW_INT,
     .description = "The number of the part that made it fail, or 0."},
};

const tw_node_type tw_state_vector_types[] = {
    {
        .name = "UpdateStateVector",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_update_state_vector),
        TW_PORTS(ports),
        .check = check,
        .description = "Joins its parts into one list of numbers. Fails, and empties the list, if "
                       "one is missing, stale or not finite.",
    },
    {0},
};
