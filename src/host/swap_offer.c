/* Offers of new versions, and the versions' lives. */
#include <sys/eventfd.h>
#include <unistd.h>

#include "compile/source.h"
#include "compile/text.h"
#include "host/swap.h"
#include "host/tap.h"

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

static void report_refusal(const tw_offer *o) {
    if (o->verdict == TW_OFFER_MISFIT) {
        tw_entry entry = o->plan.entries[o->culprit].twin;
        const tw_entry_rule *rule = &o->program->entries[entry];
        report(
            &o->options, user_of(o->program, entry), "give the entry another name in this version",
            "the entry '%.200s' holds a value that is not %s", tw_entry_at(o->program, entry)->name,
            tw_describe_type((tw_type)rule->type, rule->object));
    } else if (o->verdict == TW_OFFER_UNSTOPPED) {
        const tw_node_info *node = tw_node_at(o->plan.old.program, o->culprit);
        report(&o->options, node, NULL,
               "'%.200s' has not stopped, so it cannot be removed or changed", node->name);
    } else {
        report(&o->options, NULL, NULL, "the run is over");
    }
}

static bool plan_within_memory(tw_swapper *swapper) {
    tw_offer *o = &swapper->offer;
    tw_arena *lasting = &((tw_outline *)o->program->outline)->arena;
    jmp_buf escape;
    o->plan.arena.escape = lasting->escape = swapper->roots.arena.escape = &escape;
    if (!setjmp(escape)) {
        tw_make_plan(&o->plan);
        tw_lineage *lineage = tw_continue_lineage(&o->plan, &swapper->roots, lasting);
        lineage->first_instance = swapper->first;
        o->program->lineage = lineage;
        o->keeper = TW_NEW(lasting, tw_kept_program);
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

static void make_ready(tw_swapper *swapper, const tw_courier *courier) {
    tw_offer *o = &swapper->offer;
    if (o->source && o->source->registry != o->plan.old.program->outline->registry) {
        report(&o->options, NULL, NULL, "a new version needs the registry of the one that runs");
        return;
    }
    o->plan.new.program = o->program = tw_compile_with_courier(o->source, &o->options, courier);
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
static void free_programs(tw_kept_program **link, const tw_swap_plan *plan) {
    while (*link) {
        tw_kept_program *one = *link;
        if (is_borrowed_from(plan, one->program)) {
            link = &one->next;
            continue;
        }
        *link = one->next;
        tw_program_destroy(one->program);
    }
}

static void tidy_up(tw_swapper *swapper) {
    tw_offer *o = &swapper->offer;
    while (o->prepared--)
        if (swapper->followers[o->prepared].release)
            swapper->followers[o->prepared].release(swapper->followers[o->prepared].context);
    if (o->verdict == TW_OFFER_SWAPPED) {
        retire_instance(swapper, o->swap.from);
        *o->keeper = (tw_kept_program){swapper->programs, o->program};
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
static bool hand_over(tw_swapper *swapper, tw_offer_stage next) {
    tw_offer_stage expected = TW_OFFER_QUIET;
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
    tw_offer *o = &swapper->offer;
    *o = (tw_offer){.source = source,
                    .options = options ? *options : running->outline->origin.options,
                    .swap = {.from = swapper->instance, .options = &o->options},
                    .plan = {.arena.allocator = swapper->allocator, .old.program = running}};
}

static bool end_offer(tw_swapper *swapper, tw_swap_outcome *outcome) {
    bool is_swapped = swapper->offer.verdict == TW_OFFER_SWAPPED;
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
    make_ready(swapper, NULL);
    if (swapper->offer.is_ready && hand_over(swapper, TW_OFFER_READY))
        return true;
    if (swapper->offer.is_ready)
        report_refusal(&swapper->offer);
    tidy_up(swapper);
    return end_offer(swapper, NULL);
}

/* One that is still waiting is given up. */
bool tw_swapper_finish(tw_swapper *swapper, tw_swap_outcome *outcome) {
    bool is_given_up = swapper->stage == TW_OFFER_READY;
    if (is_given_up)
        tw_turn_down(swapper, TW_OFFER_TOO_LATE, TW_OFFER_QUIET);
    await_answer(swapper);
    if (swapper->offer.verdict != TW_OFFER_SWAPPED && !is_given_up)
        report_refusal(&swapper->offer);
    tidy_up(swapper);
    return end_offer(swapper, outcome);
}

/* An object that a literal spells may share its content with one in an entry. */
static bool has_literals(const tw_swapper *swapper) {
    const tw_kept_program *one = swapper->programs;
    while (one && !one->program->outline->literals.count)
        one = one->next;
    return one != NULL;
}

/* A courier's, to the ticking thread. */
static bool carry(void *context, tw_chore *chore, void *chore_context) {
    tw_swapper *swapper = context;
    swapper->chore = chore;
    swapper->chore_context = chore_context;
    while (swapper->chore && hand_over(swapper, TW_OFFER_ERRAND))
        await_answer(swapper);
    return !swapper->chore;
}

static bool tidy_up_as_chore(void *swapper) {
    tidy_up(swapper);
    return false;
}

bool tw_swapper_offer(tw_swapper *swapper, const tw_source *source, const tw_load_options *options,
                      tw_swap_outcome *outcome) {
    begin_offer(swapper, source, options);
    tw_offer *o = &swapper->offer;
    make_ready(swapper, &(tw_courier){carry, swapper});
    if (o->is_ready && hand_over(swapper, TW_OFFER_READY))
        await_answer(swapper);
    if (o->is_ready && o->verdict != TW_OFFER_SWAPPED)
        report_refusal(o);
    bool shares = o->verdict == TW_OFFER_SWAPPED &&
                  (o->program->outline->literals.count || has_literals(swapper));
    if (!shares || !carry(swapper, tidy_up_as_chore, swapper))
        tidy_up(swapper);
    return end_offer(swapper, outcome);
}

bool tw_swapper_check(tw_swapper *swapper, const tw_source *source,
                      const tw_load_options *options) {
    pthread_mutex_lock(&swapper->turn);
    tw_program *program = tw_compile_with_courier(source, options, &(tw_courier){carry, swapper});
    pthread_mutex_unlock(&swapper->turn);
    bool compiles = program != NULL;
    tw_program_destroy(program);
    return compiles;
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
