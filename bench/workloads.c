#include "workloads.h"

#include <err.h>
#include <stdlib.h>

static void repeat(FILE *xml, int times, const char *text) {
    for (int i = 0; i < times; i++)
        fputs(text, xml);
}

static void write_small(FILE *xml) {
    fputs("<ReactiveSequence>\n<Yes/>\n<Fallback>\n<No/>\n<Busy/>\n</Fallback>\n"
          "</ReactiveSequence>\n",
          xml);
}

/* The control structure of Nav2 Jazzy's default tree: replan once a second while following the
 * path, with a recovery for each half and general ones after that. */
static void write_nav2(FILE *xml) {
    fputs("<RecoveryNode name='navigate' number_of_retries='6'>\n"
          "<PipelineSequence>\n"
          "  <PickController choice='{controller}' fallback='pursuit' topic='controller_choice'/>\n"
          "  <PickPlanner choice='{planner}' fallback='grid' topic='planner_choice'/>\n"
          "  <RateController hz='1'>\n"
          "    <RecoveryNode name='plan' number_of_retries='1'>\n"
          "      <PlanRoute to='{goal}' route='{route}' with='{planner}' fault='{plan_fault}'/>\n"
          "      <Sequence>\n"
          "        <PlanFaultIsCurable fault='{plan_fault}'/>\n"
          "        <WipeMap name='wipe_before_planning' map='maps/whole_site'/>\n"
          "      </Sequence>\n"
          "    </RecoveryNode>\n"
          "  </RateController>\n"
          "  <RecoveryNode name='drive' number_of_retries='1'>\n"
          "    <FollowPath route='{route}' with='{controller}' fault='{drive_fault}'/>\n"
          "    <Sequence>\n"
          "      <DriveFaultIsCurable fault='{drive_fault}'/>\n"
          "      <WipeMap name='wipe_before_driving' map='maps/surroundings'/>\n"
          "    </Sequence>\n"
          "  </RecoveryNode>\n"
          "</PipelineSequence>\n"
          "<Sequence>\n"
          "  <Fallback>\n"
          "    <DriveFaultIsCurable fault='{drive_fault}'/>\n"
          "    <PlanFaultIsCurable fault='{plan_fault}'/>\n"
          "  </Fallback>\n"
          "  <ReactiveFallback name='get_unstuck'>\n"
          "    <HasNewGoal/>\n"
          "    <RoundRobin name='remedies'>\n"
          "      <Sequence name='wipe_both'>\n"
          "        <WipeMap name='wipe_surroundings' map='maps/surroundings'/>\n"
          "        <WipeMap name='wipe_whole_site' map='maps/whole_site'/>\n"
          "      </Sequence>\n"
          "      <Turn radians='1.5' fault='{turn_fault}'/>\n"
          "      <Pause seconds='5'/>\n"
          "      <Reverse metres='0.3' speed='0.1' fault='{reverse_fault}'/>\n"
          "    </RoundRobin>\n"
          "  </ReactiveFallback>\n"
          "</Sequence>\n"
          "</RecoveryNode>\n",
          xml);
}

static void write_guards(FILE *xml) {
    fputs("<ReactiveSequence>\n", xml);
    repeat(xml, 200, "<Yes/>\n");
    fputs("<Busy/>\n</ReactiveSequence>\n", xml);
}

static void write_deep(FILE *xml) {
    repeat(xml, 50,
           "<ReactiveSequence>\n<Yes/>\n<Inverter>\n<ReactiveSequence>\n<Yes/>\n<ForceSuccess>\n");
    fputs("<Busy/>\n", xml);
    repeat(xml, 50, "</ForceSuccess>\n</ReactiveSequence>\n</Inverter>\n</ReactiveSequence>\n");
}

/* No goal holds yet, so a tick goes through all three subgoals of each. */
static void write_goal(FILE *xml, int levels_below) {
    fputs("<ReactiveFallback>\n<No/>\n", xml);
    if (levels_below == 0) {
        fputs("<Yes/>\n", xml);
    } else {
        fputs("<ReactiveSequence>\n", xml);
        for (int i = 0; i < 3; i++)
            write_goal(xml, levels_below - 1);
        fputs("</ReactiveSequence>\n", xml);
    }
    fputs("</ReactiveFallback>\n", xml);
}

static void write_backchain(FILE *xml) {
    write_goal(xml, 5);
}

static void write_large(FILE *xml) {
    write_goal(xml, 8);
}

static void write_mission(FILE *xml) {
    fputs("<Parallel>\n", xml);
    for (int job = 0; job < 20; job++) {
        fputs("<Sequence>\n", xml);
        repeat(xml, 10,
               "<RetryUntilSuccessful num_attempts='3'>\n"
               "<Parallel>\n<Work/>\n<Yes/>\n<Work/>\n</Parallel>\n"
               "</RetryUntilSuccessful>\n");
        fputs("</Sequence>\n", xml);
    }
    fputs("</Parallel>\n", xml);
}

static void write_fifty_times(FILE *xml, const char *control, const char *children) {
    fprintf(xml, "<%s>\n", control);
    repeat(xml, 50, children);
    fprintf(xml, "</%s>\n", control);
}

static void write_scripts(FILE *xml) {
    write_fifty_times(xml, "Sequence",
                      "<Script code='speed := (speed + range * 0.25) / 2; laps += 1'/>\n"
                      "<ScriptCondition code=\"speed &lt; 100 &amp;&amp; mode == 'patrol'\"/>\n"
                      "<Yes _skipIf='range &gt; 5' _onSuccess='laps -= 1'/>\n");
}

#define NEXT_TREE "</BehaviorTree>\n<BehaviorTree ID='Level%d'>\n"

static void write_subtrees(FILE *xml) {
    fputs("<SubTree ID='Level0' value='{laps}'/>\n", xml);
    for (int level = 0; level < 4; level++) {
        fprintf(xml, NEXT_TREE "<Sequence>\n", level);
        for (int i = 0; i < 3; i++)
            fprintf(xml, "<SubTree ID='Level%d' value='{value}'/>\n", level + 1);
        fputs("</Sequence>\n", xml);
    }
    fprintf(xml, NEXT_TREE "<Script code='value += 1'/>\n", 4);
}

static void write_ports(FILE *xml) {
    write_fifty_times(xml, "Sequence",
                      "<Add a='{a}' b='{b}' sum='{sum}'/>\n<Add a='{sum}' b='0.5' sum='{out}'/>\n");
}

static void write_texts(FILE *xml) {
    write_fifty_times(
        xml, "Sequence",
        "<Script code=\"place := aisle + '/' + shelf\"/>\n"
        "<ScriptCondition code=\"place == 'north-aisle/shelf-12' &amp;&amp; aisle != shelf\"/>\n"
        "<Script code=\"last := place; note := place == last ? 'at ' + place : 'lost'\"/>\n");
}

static void write_wide(FILE *xml) {
    fputs("<Parallel>\n", xml);
    repeat(xml, 1000, "<Busy/>\n");
    fputs("</Parallel>\n", xml);
}

/* Each guard fails at every other tick, which halts the two moves below it. */
static void write_halts(FILE *xml) {
    write_fifty_times(xml, "Parallel",
                      "<ForceSuccess>\n<ReactiveSequence>\n<Flip/>\n<Sequence>\n<Yes/>\n"
                      "<Parallel>\n<Move/>\n<Move/>\n</Parallel>\n"
                      "</Sequence>\n</ReactiveSequence>\n</ForceSuccess>\n");
}

/* Each tick ends a state and takes a transition, whose gate looks at the level. */
static void write_machine(FILE *xml) {
    fputs("<StateMachine>\n", xml);
    for (int state = 0; state < 10; state++)
        fprintf(xml,
                "<State name='S%d'>\n<Yes/>\n<Transition on='FAILURE' to='FAILURE'/>\n"
                "<Transition on='SUCCESS' to='S%d'/>\n</State>\n",
                state, (state + 1) % 10);
    fputs("</StateMachine>\n", xml);
}

#define ONE_INSTANCE .period_ms = 1, .instances = 1

const workload workloads[] = {
    {"small", write_small, 5, {.calls = 2}, ONE_INSTANCE},
    {"nav2", write_nav2, 28, {.calls = 3}, ONE_INSTANCE},
    {"guards", write_guards, 202, {.calls = 201}, ONE_INSTANCE},
    {"deep", write_deep, 301, {.calls = 101}, ONE_INSTANCE},
    {"backchain", write_backchain, 1092, {.calls = 607}, ONE_INSTANCE},
    {"mission", write_mission, 1021, {.calls = 152}, ONE_INSTANCE},
    {"scripts",
     write_scripts,
     151,
     {.calls = 50, .writes = 150},
     ONE_INSTANCE,
     .entries = {{"speed", .number = 1},
                 {"range", .number = 2},
                 {"laps", .number = 0},
                 {"mode", .text = "patrol"}}},
    {"subtrees",
     write_subtrees,
     242,
     {.writes = 81},
     ONE_INSTANCE,
     .entries = {{"laps", .number = 0}}},
    {"ports",
     write_ports,
     101,
     {.calls = 100, .writes = 100},
     ONE_INSTANCE,
     .entries = {{"a", .number = 1}, {"b", .number = 2}}},
    {"large", write_large, 29523, {.calls = 16402}, ONE_INSTANCE},
    {"texts",
     write_texts,
     151,
     {.writes = 150},
     ONE_INSTANCE,
     .is_extra = true,
     .entries = {{"aisle", .text = "north-aisle"}, {"shelf", .text = "shelf-12"}}},
    {"wide", write_wide, 1001, {.calls = 1000}, ONE_INSTANCE, .is_extra = true},
    {"halts", write_halts, 401, {.calls = 125, .halts = 50}, ONE_INSTANCE, .is_extra = true},
    {"machine", write_machine, 41, {.calls = 1}, ONE_INSTANCE, .is_extra = true},
    /* At 10 Hz, the planner runs at every tenth tick. */
    {"fleet",
     write_nav2,
     28,
     {.calls = 3.1},
     .period_ms = 100,
     .instances = 100000,
     .is_extra = true},
};

const size_t workload_count = TW_COUNT(workloads);

workload workload_of_file(const char *path) {
    return (workload){.name = path, ONE_INSTANCE, .is_extra = true};
}

size_t entry_count_of(const workload *work) {
    size_t count = 0;
    while (count < MAX_ENTRIES && work->entries[count].name)
        count++;
    return count;
}

static void copy_file(FILE *xml, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        err(2, "%s", path);
    char chunk[BUFSIZ];
    for (size_t size = 0; (size = fread(chunk, 1, sizeof chunk, file)) > 0;)
        fwrite(chunk, 1, size, xml);
    if (ferror(file))
        err(2, "%s", path);
    fclose(file);
}

char *xml_of(const workload *work) {
    char *text = NULL;
    size_t size = 0;
    FILE *xml = open_memstream(&text, &size);
    if (!xml)
        err(1, "%s", work->name);
    if (work->write_trees) {
        fputs("<root BTCPP_format='4' main_tree_to_execute='Main'>\n<BehaviorTree ID='Main'>\n",
              xml);
        work->write_trees(xml);
        fputs("</BehaviorTree>\n</root>\n", xml);
    } else {
        copy_file(xml, work->name);
    }
    if (fclose(xml) != 0)
        err(1, "%s", work->name);
    return text;
}
