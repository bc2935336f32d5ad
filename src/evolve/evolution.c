#include "evolve/evolution.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "evolve/breeding.h"

enum { TOURNAMENT = 4, ELITE_SHARE = 20, CROSSOVER_PERCENT = 35, FINALISTS = 16 };

/* Beside those that are individuals' numbers. */
enum { EPISODE_STREAM = 1 << 24, FINAL_STREAM, FRESH_STREAM };

/* Work that threads share, an individual at a time. */
typedef struct round {
    const tw_evolution *evolution;
    tw_individual *individuals;
    uint32_t count;
    bool breeds;
    tw_tryout tryout;
    atomic_uint next;
    atomic_uint next_testbed;
} round_of_trials;

static uint64_t seed_of(const tw_evolution *evolution, uint32_t stream) {
    uint64_t state = evolution->seed;
    state = tw_random_bits(&state) ^ ((uint64_t)evolution->generation_count << 32 | stream);
    return tw_random_bits(&state);
}

static uint32_t elite_count(const tw_evolution *evolution) {
    return evolution->experiment->population / ELITE_SHARE + 1;
}

static tw_individual *new_population(const tw_experiment *experiment, tw_arena *arena) {
    tw_individual *all = TW_NEW_ARRAY(arena, tw_individual, experiment->population);
    for (uint32_t i = 0; i < experiment->population; i++)
        all[i].genome.genes = TW_NEW_ARRAY(arena, tw_gene, experiment->most_genes);
    return all;
}

void tw_prepare_evolution(tw_evolution *evolution, tw_arena *arena) {
    evolution->ranked = new_population(evolution->experiment, arena);
    evolution->young = new_population(evolution->experiment, arena);
    evolution->history = TW_NEW_ARRAY(arena, tw_milestone, evolution->experiment->generations + 1);
}

double tw_fitness_of(const tw_experiment *experiment, tw_score score, uint32_t nodes) {
    if (!score.episodes)
        return -INFINITY;
    double seconds = (double)score.ticks * (double)experiment->period / TW_SECOND;
    double sum = experiment->weights.success * (double)score.successes +
                 experiment->weights.progress * score.progress - experiment->weights.time * seconds;
    return sum / (double)score.episodes - experiment->weights.nodes * nodes;
}

static tw_genome choose_parent(const tw_evolution *evolution, tw_breeder *breeder) {
    uint32_t best = UINT32_MAX;
    for (int i = 0; i < TOURNAMENT; i++) {
        uint32_t rank = tw_draw_below(breeder, evolution->experiment->population);
        best = rank < best ? rank : best;
    }
    return evolution->ranked[best].genome;
}

static void mutate(tw_breeder *breeder) {
    do
        tw_mutate_genome(breeder);
    while (!tw_draw_below(breeder, 3));
}

static void found_population(const tw_experiment *experiment, uint32_t number,
                             tw_breeder *breeder) {
    if (!experiment->ancestor.count) {
        tw_grow_genome(breeder);
        return;
    }
    tw_clone_genome(breeder, experiment->ancestor);
    if (number && experiment->generations)
        mutate(breeder);
}

static tw_genome breed(const tw_evolution *evolution, uint32_t number, tw_gene *room) {
    const tw_experiment *experiment = evolution->experiment;
    tw_breeder breeder = {
        &experiment->grammar, experiment->most_genes, seed_of(evolution, number), {room, 0}};
    if (!evolution->generation_count) {
        found_population(experiment, number, &breeder);
    } else if (number < elite_count(evolution)) {
        tw_clone_genome(&breeder, evolution->ranked[number].genome);
    } else {
        tw_clone_genome(&breeder, choose_parent(evolution, &breeder));
        if (tw_draw_below(&breeder, 100) < CROSSOVER_PERCENT)
            tw_cross_genome(&breeder, choose_parent(evolution, &breeder));
        else
            mutate(&breeder);
    }
    return breeder.child;
}

static void *work(void *shared) {
    round_of_trials *round = shared;
    const tw_evolution *evolution = round->evolution;
    const tw_testbed *testbed = &evolution->testbeds[round->next_testbed++];
    tw_tryout tryout = round->tryout;
    for (uint32_t i = 0; !*evolution->stop && (i = round->next++) < round->count;) {
        tw_genome genome = round->individuals[i].genome;
        tryout.genome = genome = round->breeds ? breed(evolution, i, genome.genes) : genome;
        tw_score score = testbed->score(testbed->context, &tryout);
        round->individuals[i] = (tw_individual){
            .genome = genome,
            .score = score,
            .fitness = tw_fitness_of(evolution->experiment, score, genome.count),
            .hash = tw_hash(TW_HASH_START, genome.genes, genome.count * sizeof(tw_gene)),
            .number = i,
            .standing = score.episodes ? TW_IN_RUNNING : TW_IS_FLAWED};
    }
    return NULL;
}

/* Each call adds a thread. Where there are no more to be had, the others do its share. */
static void work_in_threads(round_of_trials *round, uint32_t count) {
    pthread_t thread;
    if (count == 1 || pthread_create(&thread, NULL, work, round) != 0) {
        work(round);
        return;
    }
    work_in_threads(round, count - 1);
    pthread_join(thread, NULL);
}

static int compare_ranks(const void *first, const void *second) {
    const tw_individual *a = first;
    const tw_individual *b = second;
    if (a->standing != b->standing)
        return a->standing < b->standing ? -1 : 1;
    if (a->fitness < b->fitness || a->fitness > b->fitness)
        return a->fitness > b->fitness ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static int compare_hashes(const void *first, const void *second) {
    const tw_individual *a = first;
    const tw_individual *b = second;
    return a->hash == b->hash ? compare_ranks(a, b) : a->hash < b->hash ? -1 : 1;
}

/* Twins rank last, or copies of the best would soon crowd out all else. */
static void rank(const tw_evolution *evolution, tw_individual *all, uint32_t count) {
    qsort(all, count, sizeof *all, compare_hashes);
    for (uint32_t i = 1; i < count; i++)
        if (all[i].hash == all[i - 1].hash && all[i].standing == TW_IN_RUNNING)
            all[i].standing = TW_IS_TWIN;
    qsort(all, count, sizeof *all, compare_ranks);
    for (uint32_t i = 0, sound = 0; i < count && sound < elite_count(evolution); i++) {
        if (evolution->is_sound(evolution->context, all[i].genome))
            sound++;
        else
            all[i].standing = TW_IS_FLAWED;
    }
    qsort(all, count, sizeof *all, compare_ranks);
}

static bool hold_round(tw_evolution *evolution, round_of_trials *round) {
    round->evolution = evolution;
    round->tryout.experiment = evolution->experiment;
    round->tryout.stop = evolution->stop;
    work_in_threads(round, evolution->testbed_count);
    if (*evolution->stop)
        return false;
    evolution->effort.trees += round->count;
    for (uint32_t i = 0; i < round->count; i++) {
        evolution->effort.episodes += round->individuals[i].score.episodes;
        evolution->effort.ticks += round->individuals[i].score.ticks;
    }
    rank(evolution, round->individuals, round->count);
    return true;
}

static tw_milestone milestone_of(const tw_individual *ranked, uint32_t count) {
    double sum = 0;
    uint32_t loaded = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += ranked[i].score.episodes ? ranked[i].fitness : 0;
        loaded += ranked[i].score.episodes != 0;
    }
    if (!ranked->score.episodes)
        return (tw_milestone){0};
    return (tw_milestone){ranked->fitness, sum / loaded,
                          (double)ranked->score.successes / (double)ranked->score.episodes};
}

bool tw_evolve_generation(tw_evolution *evolution) {
    const tw_experiment *experiment = evolution->experiment;
    round_of_trials round = {
        .individuals = evolution->young,
        .count = experiment->population,
        .breeds = true,
        .tryout = {.seed = seed_of(evolution, EPISODE_STREAM), .episodes = experiment->episodes}};
    if (!hold_round(evolution, &round))
        return false;
    evolution->young = evolution->ranked;
    evolution->ranked = round.individuals;
    evolution->history[evolution->generation_count++] =
        milestone_of(round.individuals, round.count);
    return true;
}

bool tw_hold_final(tw_evolution *evolution) {
    const tw_experiment *experiment = evolution->experiment;
    round_of_trials round = {
        .individuals = evolution->ranked,
        .count = experiment->population < FINALISTS ? experiment->population : FINALISTS,
        .tryout = {.seed = seed_of(evolution, FINAL_STREAM), .episodes = experiment->trials}};
    return hold_round(evolution, &round);
}

tw_tryout tw_fresh_tryout(const tw_evolution *evolution, tw_genome genome) {
    uint64_t state = evolution->seed ^ FRESH_STREAM;
    return (tw_tryout){.experiment = evolution->experiment,
                       .genome = genome,
                       .seed = tw_random_bits(&state),
                       .episodes = evolution->experiment->trials,
                       .stop = evolution->stop};
}
