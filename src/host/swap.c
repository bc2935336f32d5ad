/* Offers of new versions, and the versions' lives. All that allocates or frees is on the offering
 * thread; the two threads hand over through `stage`. */
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "compile/source.h"
#include "compile/text.h"
#include "core/blackboard.h"
#include "host/state.h"
#include "host/swap_plan.h"
#include "host/tap.h"
#include "host/waiting.h"

typedef enum stage {
    QUIET,
    ERRAND, /* the ticking thread is to do something for the offering one */
    READY,
    CLOSED
} stage;

typedef enum verdict { TOO_LATE, SWAPPED, MISFIT, UNSTOPPED } verdict;

/* An earlier program, whose constants entries may still hold. */
typedef struct retired {
    struct retired *next;
    tw_program *program;
} retired;

typedef struct offer {
    const tw_source *source;
    tw_load_options options;
    tw_program *program;
    retired *keeper; /* in the program's arena */
    tw_swap swap;
    tw_swap_plan plan;
    size_t prepared; /* how many followers have been asked */
    bool is_ready;
    verdict verdict;
    uint32_t culprit; /* an old entry or node */
} offer;

struct tw_swapper {
    const tw_allocator *allocator;
    const tw_program *first_program;
    tw_instance *first; /* it has the first part of the pool */
    tw_instance *instance;
    retired *programs; /* all but the first, from the newest */
    uint32_t version;
    tw_root_numbers roots;
    tw_value level; /* of autonomy, for a version that follows one without gates */
    tw_swap_follower followers[TW_MOST_FOLLOWERS];
    size_t follower_count;
    offer offer;

    pthread_mutex_t turn; /* from the start of an offer to its end */
    _Atomic stage stage;
    void (*errand)(tw_swapper *swapper);
    sem_t answered;
    int descriptor;
    atomic_uint rings;
    unsigned rings_read;
};

tw_swapper *tw_swapper_create(tw_instance *first) {
    const tw_allocator *allocator =
        first && first->program->outline ? tw_allocator_of(first->program) : NULL;
    int descriptor = allocator ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;
    tw_swapper *swapper = descriptor < 0 ? NULL : tw_resize(allocator, NULL, sizeof *swapper);
    if (!swapper) {
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    *swapper = (tw_swapper){.allocator = allocator,
                            .first_program = first->program->outline->program,
                            .first = first,
                            .instance = first,
                            .version = 1,
                            .roots.arena.allocator = allocator,
                            .turn = PTHREAD_MUTEX_INITIALIZER,
                            .descriptor = descriptor};
    sem_init(&swapper->answered, 0, 0);
    return swapper;
}

bool tw_swapper_add_follower(tw_swapper *swapper, tw_swap_follower follower) {
    if (swapper->follower_count == TW_MOST_FOLLOWERS)
        return false;
    swapper->followers[swapper->follower_count++] = follower;
    return true;
}

tw_instance *tw_swapper_instance(const tw_swapper *swapper) {
    return swapper->instance;
}

int tw_swapper_descriptor(const tw_swapper *swapper) {
    return swapper->descriptor;
}

/* The ticking thread. */

static void answer(tw_swapper *swapper, stage next) {
    swapper->stage = next;
    sem_post(&swapper->answered);
}

static void refuse(tw_swapper *swapper, verdict why, stage next) {
    tw_instance *instance = swapper->instance;
    bool has_halted = swapper->offer.plan.has_ended_some;
    swapper->offer.verdict = why;
    if (has_halted) {
        tw_unpark_nodes(instance);
        tw_tell_tap(instance, (tw_act){.kind = TW_ACT_REPLACED});
    }
    answer(swapper, next);
}

static void take_over(tw_swapper *swapper) {
    offer *o = &swapper->offer;
    tw_swap_plan *plan = &o->plan;
    if (plan->old.level != TW_NO_ENTRY)
        swapper->level = tw_slot_of(o->swap.from, plan->old.level)->value;
    else if (plan->new.level != TW_NO_ENTRY)
        tw_slot_of(o->swap.to, plan->new.level)->value = swapper->level;
    tw_carry_state(plan, o->swap.from, o->swap.to);
    swapper->instance = o->swap.to;
    for (size_t i = 0; i < swapper->follower_count; i++)
        if (swapper->followers[i].move)
            swapper->followers[i].move(swapper->followers[i].context, &o->swap);
    o->verdict = SWAPPED;
}

static bool refuse_misfit(tw_swapper *swapper) {
    offer *o = &swapper->offer;
    o->culprit = tw_find_misfit(&o->plan, swapper->instance);
    if (o->culprit == TW_NO_ENTRY)
        return false;
    refuse(swapper, MISFIT, QUIET);
    return true;
}

static tw_swap_news try_to_swap(tw_swapper *swapper, tw_time now) {
    offer *o = &swapper->offer;
    tw_instance *from = swapper->instance;
    int64_t start = tw_now().steady;
    if (!tw_begin(from, now))
        return TW_SWAP_FAILED;
    if (refuse_misfit(swapper))
        return TW_SWAP_NOTHING;
    tw_clearing way = tw_clear_the_way(&o->plan, from, &o->culprit);
    if (from->faulted) {
        tw_halt_tree(from, TW_HALT_ERROR, TW_STOP_KEEP_POWER);
        return TW_SWAP_FAILED;
    }
    if (way == TW_STILL_STOPPING)
        return TW_SWAP_WAITING;
    if (way == TW_NEVER_STOPPED) {
        refuse(swapper, UNSTOPPED, QUIET);
        return TW_SWAP_NOTHING;
    }
    /* A halt may have written. */
    if (o->plan.has_ended_some && refuse_misfit(swapper))
        return TW_SWAP_NOTHING;
    take_over(swapper);
    o->plan.outcome.duration = tw_now().steady - start;
    answer(swapper, QUIET);
    return TW_SWAP_DONE;
}

tw_swap_news tw_swapper_step(tw_swapper *swapper, tw_time now) {
    eventfd_t rings = 0;
    if (swapper->rings != swapper->rings_read && !eventfd_read(swapper->descriptor, &rings))
        swapper->rings_read += (unsigned)rings;
    stage found = swapper->stage;
    if (found == ERRAND) {
        swapper->errand(swapper);
        answer(swapper, QUIET);
    }
    return found == READY ? try_to_swap(swapper, now) : TW_SWAP_NOTHING;
}

void tw_swapper_close(tw_swapper *swapper) {
    stage found = swapper ? atomic_exchange(&swapper->stage, CLOSED) : CLOSED;
    if (found == READY)
        refuse(swapper, TOO_LATE, CLOSED);
    if (found == ERRAND) {
        swapper->errand(swapper);
        answer(swapper, CLOSED);
    }
}

/* The offering thread. */

static void report(const tw_load_options *options, const tw_node_info *node, const char *suggestion,
                   const char *format, ...) TW_PRINTF(4, 5);
static void report(const tw_load_options *options, const tw_node_info *node, const char *suggestion,
                   const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tw_diagnostic diagnostic = {.is_error = true,
                                .file = node ? node->file : "tickwood",
                                .line = node ? node->line : 0,
                                .column = node ? node->column : 0,
                                .message = message,
                                .suggestion = suggestion};
    if (options->report)
        options->report(options->report_context, &diagnostic);
    else
        tw_print_diagnostic(stderr, &diagnostic);
}

bool tw_refuse_swap(const tw_swap *swap, const char *reason) {
    report(swap->options, NULL, NULL, "%s", reason);
    return false;
}

/* The first that has the entry at a port, or else the root. */
static const tw_node_info *user_of(const tw_program *program, tw_entry entry) {
    for (const tw_record *at = program->records; at < program->records + program->record_count;
         at++)
        for (uint32_t port = 0; port < at->port_count; port++)
            if (tw_operand_entry(program, at->links[port]) == entry)
                return tw_node_at(program, at->id);
    return tw_node_at(program, 0);
}

static void report_refusal(const offer *o) {
    if (o->verdict == MISFIT) {
        tw_entry entry = o->plan.entries[o->culprit].twin;
        const tw_entry_rule *rule = &o->program->entries[entry];
        report(
            &o->options, user_of(o->program, entry), "give the entry another name in this version",
            "the entry '%.200s' holds a value that is not %s", tw_entry_at(o->program, entry)->name,
            tw_describe_type((tw_type)rule->type, rule->object));
    } else if (o->verdict == UNSTOPPED) {
        const tw_node_info *node = tw_node_at(o->plan.old.program, o->culprit);
        report(&o->options, node, NULL,
               "'%.200s' has not stopped, so it cannot be removed or changed", node->name);
    } else {
        report(&o->options, NULL, NULL, "the run is over");
    }
}

static bool plan_within_memory(tw_swapper *swapper) {
    offer *o = &swapper->offer;
    tw_arena *lasting = &((tw_outline *)o->program->outline)->arena;
    jmp_buf escape;
    o->plan.arena.escape = lasting->escape = swapper->roots.arena.escape = &escape;
    if (!setjmp(escape)) {
        tw_make_plan(&o->plan);
        tw_lineage *lineage = tw_continue_lineage(&o->plan, &swapper->roots, lasting);
        lineage->first_instance = swapper->first;
        o->program->lineage = lineage;
        o->keeper = TW_NEW(lasting, retired);
    }
    o->plan.arena.escape = lasting->escape = swapper->roots.arena.escape = NULL;
    return o->keeper != NULL;
}

/* It has no pool of its own. */
static tw_instance *make_instance(const tw_swapper *swapper, const tw_program *program) {
    size_t size = sizeof(tw_instance) + program->block_size;
    tw_instance *instance =
        tw_instance_init(program, tw_resize(swapper->allocator, NULL, size), size);
    if (instance)
        instance->allocator = swapper->allocator;
    return instance;
}

static void make_ready(tw_swapper *swapper) {
    offer *o = &swapper->offer;
    o->plan.new.program = o->program = tw_compile(o->source, &o->options);
    if (!o->program)
        return;
    if (!plan_within_memory(swapper) || !(o->swap.to = make_instance(swapper, o->program))) {
        report(&o->options, NULL, NULL, "out of memory");
        return;
    }
    o->swap.old_nodes = o->plan.old_nodes;
    o->is_ready = true;
    while (o->is_ready && o->prepared < swapper->follower_count) {
        const tw_swap_follower *follower = &swapper->followers[o->prepared++];
        o->is_ready = !follower->prepare || follower->prepare(follower->context, &o->swap);
    }
}

/* What it showed as running, and its values, are another's now. */
static void retire_instance(const tw_swapper *swapper, tw_instance *instance) {
    tw_drop_tap(instance);
    instance->observers = NULL;
    instance->waker = NULL;
    instance->stopping_count = 0;
    memset(tw_block_at(instance, 0), 0, instance->program->block_size);
    if (instance != swapper->first)
        tw_resize(swapper->allocator, instance, 0);
}

static bool is_borrowed_from(const tw_swap_plan *plan, const tw_program *program) {
    for (uint32_t i = 0; i < plan->borrowed_count; i++)
        if (tw_arena_holds(&program->outline->arena, plan->borrowed[i]))
            return true;
    return false;
}

/* Those from this link on, but for any whose constants the plan has carried over. */
static void free_programs(retired **link, const tw_swap_plan *plan) {
    while (*link) {
        retired *one = *link;
        if (is_borrowed_from(plan, one->program)) {
            link = &one->next;
            continue;
        }
        *link = one->next;
        tw_program_destroy(one->program);
    }
}

static void tidy_up(tw_swapper *swapper) {
    offer *o = &swapper->offer;
    while (o->prepared--)
        if (swapper->followers[o->prepared].release)
            swapper->followers[o->prepared].release(swapper->followers[o->prepared].context);
    if (o->verdict == SWAPPED) {
        retire_instance(swapper, o->swap.from);
        *o->keeper = (retired){swapper->programs, o->program};
        swapper->programs = o->keeper;
        swapper->version++;
        free_programs(&o->keeper->next, &o->plan);
    } else {
        if (o->swap.to)
            retire_instance(swapper, o->swap.to);
        tw_program_destroy(o->program);
    }
    tw_arena_free(&o->plan.arena);
}

/* False once the swapper is closed. */
static bool hand_over(tw_swapper *swapper, stage next) {
    stage expected = QUIET;
    if (!atomic_compare_exchange_strong(&swapper->stage, &expected, next))
        return false;
    swapper->rings++;
    eventfd_write(swapper->descriptor, 1);
    return true;
}

static void await_answer(tw_swapper *swapper) {
    while (sem_wait(&swapper->answered))
        continue; /* after a signal */
}

static void begin_offer(tw_swapper *swapper, const tw_source *source,
                        const tw_load_options *options) {
    pthread_mutex_lock(&swapper->turn);
    const tw_program *running =
        swapper->programs ? swapper->programs->program : swapper->first_program;
    offer *o = &swapper->offer;
    *o = (offer){.source = source,
                 .options = options ? *options : (tw_load_options){0},
                 .swap = {.from = swapper->instance, .options = &o->options},
                 .plan = {.arena.allocator = swapper->allocator, .old.program = running}};
}

static bool end_offer(tw_swapper *swapper, tw_swap_outcome *outcome) {
    bool is_swapped = swapper->offer.verdict == SWAPPED;
    if (outcome) {
        *outcome = is_swapped ? swapper->offer.plan.outcome : (tw_swap_outcome){0};
        outcome->version = swapper->version;
    }
    pthread_mutex_unlock(&swapper->turn);
    return is_swapped;
}

bool tw_swapper_prepare(tw_swapper *swapper, const tw_source *source,
                        const tw_load_options *options) {
    begin_offer(swapper, source, options);
    make_ready(swapper);
    if (swapper->offer.is_ready && hand_over(swapper, READY))
        return true;
    if (swapper->offer.is_ready)
        report_refusal(&swapper->offer);
    tidy_up(swapper);
    return end_offer(swapper, NULL);
}

/* One that is still waiting is given up. */
bool tw_swapper_finish(tw_swapper *swapper, tw_swap_outcome *outcome) {
    bool is_given_up = swapper->stage == READY;
    if (is_given_up)
        refuse(swapper, TOO_LATE, QUIET);
    await_answer(swapper);
    if (swapper->offer.verdict != SWAPPED && !is_given_up)
        report_refusal(&swapper->offer);
    tidy_up(swapper);
    return end_offer(swapper, outcome);
}

/* A provider that keeps a connection, as ROS does, belongs to the ticking thread. */
static bool is_connected_type(const tw_registry *registry, const tw_element *element) {
    const char *id = tw_attribute_value(element, "ID");
    for (uint32_t i = 0; i < registry->providers.count; i++) {
        const tw_provider *provider = &registry->providers.items[i];
        if (provider->serve && (provider->knows(provider->context, element->tag) ||
                                (id && provider->knows(provider->context, id))))
            return true;
    }
    return false;
}

static bool names_connected_type(const tw_source *source, const tw_element *first) {
    for (const tw_element *element = first; element; element = element->next)
        if (is_connected_type(source->registry, element) ||
            names_connected_type(source, element->children))
            return true;
    return false;
}

static bool needs_connection(const offer *o) {
    for (const tw_file *file = o->source ? o->source->files : NULL; file; file = file->next)
        if (names_connected_type(o->source, file->root))
            return true;
    for (size_t i = 0; o->options.entry_types && i < o->options.entry_count; i++)
        if (o->options.entry_types[i])
            return true;
    return false;
}

/* An object that a literal spells may share its content with one in an entry. */
static bool has_literals(const tw_swapper *swapper) {
    const retired *one = swapper->programs;
    while (one && !one->program->outline->literals.count)
        one = one->next;
    return one != NULL;
}

/* False if the swapper is closed. */
static bool carry_out(tw_swapper *swapper, void (*errand)(tw_swapper *swapper),
                      bool between_ticks) {
    swapper->errand = errand;
    if (!between_ticks)
        errand(swapper);
    else if (hand_over(swapper, ERRAND))
        await_answer(swapper);
    else
        return false;
    return true;
}

bool tw_swapper_offer(tw_swapper *swapper, const tw_source *source, const tw_load_options *options,
                      tw_swap_outcome *outcome) {
    begin_offer(swapper, source, options);
    offer *o = &swapper->offer;
    bool between_ticks = needs_connection(o);
    carry_out(swapper, make_ready, between_ticks);
    if (o->is_ready && hand_over(swapper, READY))
        await_answer(swapper);
    if (o->verdict != SWAPPED && (o->is_ready || swapper->stage == CLOSED))
        report_refusal(o);
    between_ticks = (o->program && o->program->outline->literals.count) || has_literals(swapper);
    if (!carry_out(swapper, tidy_up, between_ticks))
        tidy_up(swapper);
    return end_offer(swapper, outcome);
}

void tw_swapper_destroy(tw_swapper *swapper) {
    if (!swapper)
        return;
    if (swapper->instance != swapper->first)
        tw_instance_destroy(swapper->instance);
    free_programs(&swapper->programs, &(tw_swap_plan){0});
    tw_arena_free(&swapper->roots.arena);
    sem_destroy(&swapper->answered);
    pthread_mutex_destroy(&swapper->turn);
    close(swapper->descriptor);
    tw_resize(swapper->allocator, swapper, 0);
}
