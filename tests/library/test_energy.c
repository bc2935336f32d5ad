/* IsEnergySufficient and EnergyGuard. */
#include "support/expect.h"

#define GUARD(body)                                                                          \
    "<EnergyGuard current_level='{level}' margin='5' estimate='{cost}' reason='{why}'>" body \
    "</EnergyGuard>"
#define SUFFICIENT "<IsEnergySufficient current_level='{level}' required_energy='1'/>"
#define COSTS(name, body, cost)               \
    {                                         \
        name, V4, GUARD(body), {              \
            "level=0 | -> FAILURE cost=" cost \
        }                                     \
    }

static const story stories[] = {
    {"the level must cover the energy and the margin",
     V4,
     "<IsEnergySufficient current_level='{level}' required_energy='{need}' margin='2.5' "
     "reason='{why}'/>",
     {"need=40 | -> FAILURE why='no_value'", "level=42.5 | -> SUCCESS why=''",
      "level=42.4 | -> FAILURE why='insufficient'", "level=inf | -> FAILURE why='not_finite'",
      "level=nan | -> FAILURE why='not_finite'", "level=90 | -> SUCCESS wake=30000",
      "+29999 | -> SUCCESS", "+1 | -> FAILURE why='stale'",
      "level=90 need=-1 | -> FAILURE why='bad_limits'", "need=nan | -> FAILURE why='bad_limits'"}},
    {"a run is admitted whole, and then held only to the margin",
     V4,
     GUARD("<Sequence><A energy='10' do='RS'/><Check/><B energy='{far}' do='R'/></Sequence>"),
     {"level=50 | -> FAILURE why='bad_limits'",
      "far=20 level=34.9 | -> FAILURE why='insufficient' cost=30",
      "level=35 | A:R -> RUNNING why=''", "level=5 | A:S Check:S B:R -> RUNNING",
      "level=4.9 | B:halt(failed) -> FAILURE why='reserve'", "level=35 | A:R -> RUNNING",
      "+30000 | A:halt(failed) -> FAILURE why='stale'",
      "level=99 far=-1 | -> FAILURE why='bad_limits'"}},
    COSTS("every alternative counts", "<Fallback><A energy='3'/><B energy='4'/></Fallback>", "7"),
    COSTS("loops multiply",
          "<Repeat num_cycles='3'><Sequence><A energy='1'/><RetryUntilSuccessful num_attempts='4'>"
          "<B energy='2' _skipIf='false'/></RetryUntilSuccessful></Sequence></Repeat>",
          "27"),
    COSTS("an attempt runs once more than its recovery",
          "<RecoveryNode number_of_retries='2'><A energy='10'/><B energy='1'/></RecoveryNode>",
          "32"),
    COSTS("a queue counts by its length",
          "<LoopInt queue='1;2;3' value='{i}'><A energy='2'/></LoopInt>", "6"),
    COSTS("a guard at the front of a reactive node is free",
          "<ReactiveSequence><Check/><A energy='2'/></ReactiveSequence>", "2"),
    COSTS("what a reactive node starts at each tick has no bound",
          "<ReactiveSequence><B energy='1'/><A/></ReactiveSequence>", "inf"),
    COSTS("nor has what a dwell starts again",
          "<KeepRunningUntilTime msec='30'><A energy='2'/></KeepRunningUntilTime>", "inf"),
    COSTS("a dwell that holds its child's result runs that once",
          "<KeepRunningUntilTime msec='30' repeat='false'><A energy='2'/></KeepRunningUntilTime>",
          "2"),
    COSTS("a loop of no rounds is free",
          "<Repeat num_cycles='0'><Repeat num_cycles='-1'><A energy='2'/></Repeat></Repeat>", "0"),
    {"an endless loop is never admitted",
     V4,
     GUARD("<KeepRunningUntilFailure><A energy='0.001'/></KeepRunningUntilFailure>"),
     {"level=1e300 | -> FAILURE why='unbounded'"}},
    {"subtrees count, and loops above the guard do not",
     V4,
     TREE("Main", "<Repeat num_cycles='9'>" GUARD(
                      "<Sequence><SubTree ID='Leg'/><SubTree ID='Leg'/></Sequence>") "</Repeat>")
         TREE("Leg", "<A energy='4'/>"),
     {"level=12 | -> FAILURE cost=8"}},
    {"a subtree can pass an energy on to its leaf",
     V4,
     TREE("Main", GUARD("<SubTree ID='Leg' energy='40'/>")) TREE("Leg", "<A energy='{energy}'/>"),
     {"level=12 | -> FAILURE cost=40"}},
    {"a literal that comes through a subtree's port never goes stale",
     V4,
     TREE("Main", "<SubTree ID='Ask' level='50'/>") TREE("Ask", SUFFICIENT),
     {"+60000 | -> SUCCESS"}},
    {"but a first value does",
     V4,
     TREE("Main", "<SubTree ID='Ask' level='50'/>")
         TREE("Ask", "<Sequence>" SUFFICIENT "<Script code='level := 49'/></Sequence>"),
     {"+60000 | -> FAILURE"}},
};

static const complaint complaints[] = {
    {"a negative energy",
     REFUSED,
     "`" GUARD("<A energy='-1'/>"),
     {"'EnergyGuard': an energy or a margin must be finite, and not negative"}},
    {"an energy on a subtree, which no leaf takes",
     REFUSED,
     TREE("Main", GUARD("<SubTree ID='Leg' `energy='40'/>")) TREE("Leg", "<A/>"),
     {"'energy' is a port that the subtree does not use, and counts for nothing ('energy' belongs "
      "on the leaves below 'EnergyGuard')"}},
};

int main(void) {
    return RUN_STORIES(stories) + RUN_COMPLAINTS(complaints);
}
