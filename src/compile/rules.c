#include "compile/rules.h"

#include <string.h>

const tw_rule_text tw_rules[TW_RULE_COUNT] = {
    [TW_RULE_INVALID] = {"invalid", "The file cannot be loaded",
                         "correct what the message names; the tree cannot run until then"},
    [TW_RULE_UNKNOWN_TYPE] = {"unknown-type", "A node type has no model and no code",
                              "correct its name, or give it with --models, --nodes or --plugin"},
    [TW_RULE_UNAVAILABLE_TYPE] = {"unavailable-type",
                                  "A node type needs ROS interfaces or a Nav2 release that is not "
                                  "here",
                                  "source the ROS workspace, or use --interfaces, --models or "
                                  "--nav2"},
    [TW_RULE_UNKNOWN_PORT] = {"unknown-port", "A node type has no port of this name",
                              "remove the attribute, or add the port to the node's model"},
    [TW_RULE_UNKNOWN_FUNCTION] = {"unknown-function", "A script calls a function that is not known",
                                  "correct the call, or give the function with --plugin"},
    [TW_RULE_UNKNOWN_FIELD] = {"unknown-field", "A field is read of an entry that has no type",
                               "bind the whole entry to a port that has its type"},
    [TW_RULE_UNKNOWN_TREE] = {"unknown-tree", "A SubTree names a tree that is not there",
                              "define the tree, or give its file with <include> or --include"},
    [TW_RULE_UNKNOWN_RULE] = {"unknown-rule", "A tickwood-ignore names no rule",
                              "write the name that the warning has in square brackets"},
    [TW_RULE_BAD_LITERAL] = {"bad-literal", "A port cannot take this literal",
                             "give a value of the port's type, or an entry in braces"},
    [TW_RULE_ENTRY_NAME] = {"entry-name", "A port that names an entry has braces, or is empty",
                            "write the entry's name, without braces"},
    [TW_RULE_IGNORED_XML] = {"ignored-xml", "An element or an attribute has no effect",
                             "remove it, or move it to where it applies"},
    [TW_RULE_UNUSED_PORT] = {"unused-port", "A subtree does not use a port that it is given",
                             "remove the port, or spell it as the subtree spells its entry"},
    [TW_RULE_NO_SOURCE] = {"no-source", "A node has no input, model or store to work from",
                           "give the port in the tree, or in a file with --parameters"},
    [TW_RULE_NEVER_WRITTEN] = {"never-written", "An entry is read, and nothing writes it",
                               "write it in the tree, or name the host's entries with --set or "
                               "--scenario"},
    [TW_RULE_READ_BEFORE_WRITE] = {"read-before-write",
                                   "An entry is read before anything can have written it",
                                   "move the writer ahead of the reader, or give the entry a first "
                                   "value"},
    [TW_RULE_NEVER_READ] = {"never-read", "An entry is written, and nothing reads it",
                            "remove the write, or correct the key of the node that should read it"},
    [TW_RULE_TYPE_CLASH] = {"type-clash", "An entry is used as two types that do not convert",
                            "give each type an entry of its own"},
    [TW_RULE_PARALLEL_WRITERS] = {"parallel-writers", "Two children of a Parallel write one entry",
                                  "give each branch an entry of its own"},
    [TW_RULE_UNREACHABLE] = {"unreachable", "A node can never be ticked",
                             "remove it, or change the node that keeps it from running"},
    [TW_RULE_REACTIVE_RESTART] = {"reactive-restart",
                                  "A reactive parent restarts one long-running child and so halts "
                                  "another",
                                  "put the actions in a Sequence or a Fallback below the reactive "
                                  "node, and leave only conditions before that"},
    [TW_RULE_STALE_GUARD] = {"stale-guard", "A guard is not checked again while its action runs",
                             "put the guard and the action in a ReactiveSequence"},
    [TW_RULE_INVERTED_SENSOR] = {"inverted-sensor",
                                 "An inverted guard passes when its sensor is silent",
                                 "remove the Inverter, and write the condition so that it succeeds "
                                 "when it is safe"},
    [TW_RULE_UNBOUNDED_RETRY] = {"unbounded-retry", "Nothing ends a retry that keeps failing",
                                 "give num_attempts a limit, or put a Timeout or a guard above it"},
    [TW_RULE_UNHANDLED_OUTCOME] = {"unhandled-outcome",
                                   "A state can end in a way that no transition is for",
                                   "add a Transition on that result or outcome"},
    [TW_RULE_UNKNOWN_OUTCOME] = {"unknown-outcome",
                                 "A transition is on an outcome that nothing in its state gives",
                                 "correct the name, or add the outcome to the node's model"},
    [TW_RULE_SHADOWED_TRANSITION] = {"shadowed-transition",
                                     "An earlier transition is always taken in this one's place",
                                     "remove one of the two, or give the earlier one an `if`"},
};

tw_check_rule tw_rule_named(const char *name) {
    tw_check_rule rule = 0;
    while (rule < TW_RULE_COUNT && strcmp(tw_rules[rule].name, name) != 0)
        rule++;
    return rule;
}
