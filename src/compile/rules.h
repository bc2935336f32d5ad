/* The kinds of finding. Their names are relied on by users' trees and by code scanning, so none may
 * ever change. docs/checking.md has an entry for each. */
#ifndef TW_COMPILE_RULES_H
#define TW_COMPILE_RULES_H

#include <tickwood/base.h>

typedef enum tw_check_rule {
    TW_RULE_INVALID, /* whatever has no rule of its own */
    TW_RULE_UNKNOWN_TYPE,
    TW_RULE_UNAVAILABLE_TYPE,
    TW_RULE_UNKNOWN_PORT,
    TW_RULE_UNKNOWN_FUNCTION,
    TW_RULE_UNKNOWN_FIELD,
    TW_RULE_UNKNOWN_TREE,
    TW_RULE_UNKNOWN_RULE,
    TW_RULE_BAD_LITERAL,
    TW_RULE_ENTRY_NAME,
    TW_RULE_IGNORED_XML,
    TW_RULE_UNUSED_PORT,
    TW_RULE_NO_SOURCE,
    TW_RULE_NEVER_WRITTEN,
    TW_RULE_READ_BEFORE_WRITE,
    TW_RULE_NEVER_READ,
    TW_RULE_TYPE_CLASH,
    TW_RULE_PARALLEL_WRITERS,
    TW_RULE_UNREACHABLE,
    TW_RULE_REACTIVE_RESTART,
    TW_RULE_STALE_GUARD,
    TW_RULE_INVERTED_SENSOR,
    TW_RULE_UNBOUNDED_RETRY,
    TW_RULE_UNHANDLED_OUTCOME,
    TW_RULE_UNKNOWN_OUTCOME,
    TW_RULE_SHADOWED_TRANSITION,
    TW_RULE_COUNT
} tw_check_rule;

typedef struct tw_rule_text {
    const char *name;
    const char *summary;
    const char *mend;
} tw_rule_text;

extern const tw_rule_text tw_rules[TW_RULE_COUNT];

/* TW_RULE_COUNT if there is none. */
tw_check_rule tw_rule_named(const char *name);

#endif
