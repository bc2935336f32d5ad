#include "scenario/forms.h"

#include <string.h>

#include "compile/text.h"
#include "core/scalar.h"
#include "scenario/values.h"

enum { LONGEST_KEY_LIST = 400 };

const tw_yaml *tw_yaml_first_in(tw_findings *findings, const tw_yaml *node, tw_yaml_kind kind,
                                const char *subject) {
    if (!node || tw_yaml_is_null(node))
        return NULL;
    if (node->kind == kind)
        return node->first;
    tw_yaml_refuse(findings, node, subject, kind == TW_YAML_LIST ? "a list" : "a mapping");
    return NULL;
}

static void refuse_key(tw_findings *findings, const tw_yaml *key, const tw_yaml_form *form) {
    tw_find(findings, true, key->place, "%s has no key '%s'", form->subject, key->text);
    tw_nearest nearest = tw_nearest_to(key->text);
    char list[LONGEST_KEY_LIST] = "";
    for (const char *const *known = form->keys; *known; known++) {
        const char *joint = known[1] ? ", " : " and ";
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? joint : "", *known);
        tw_consider(&nearest, *known);
    }
    if (!tw_suggest_nearest(findings, &nearest))
        tw_suggest(findings, "its keys are %s", list);
}

bool tw_yaml_read_form(tw_findings *findings, const tw_yaml *node, const tw_yaml_form *form,
                       const tw_yaml **values) {
    bool sound = node->kind == TW_YAML_MAPPING || tw_yaml_is_null(node);
    for (const tw_yaml *key = tw_yaml_first_in(findings, node, TW_YAML_MAPPING, form->subject); key;
         key = tw_yaml_next_key(key)) {
        size_t index = 0;
        while (form->keys[index] && strcmp(key->text, form->keys[index]) != 0)
            index++;
        if (form->keys[index]) {
            values[index] = key->next;
        } else {
            refuse_key(findings, key, form);
            sound = false;
        }
    }
    return sound;
}

void tw_yaml_refuse_scalar(tw_findings *findings, const tw_yaml *node, const char *subject,
                           const char *wanted) {
    tw_yaml_refuse(findings, node, subject, wanted);
    if (node->kind == TW_YAML_QUOTED && tw_spell_with(NULL, node->text, node->size).type)
        tw_suggest(findings, "in quotes it is text");
}

uint64_t tw_yaml_count(tw_findings *findings, const tw_yaml *node, const char *subject) {
    tw_value value = tw_yaml_spelled(node);
    int64_t count = 0;
    if (value.type != TW_BOOL && tw_is_whole(&value, &count) && count > 0)
        return (uint64_t)count;
    tw_yaml_refuse_scalar(findings, node, subject, "a whole number, 1 or more");
    return 0;
}

bool tw_yaml_flag(tw_findings *findings, const tw_yaml *node, const char *subject) {
    tw_value flag = node ? tw_yaml_spelled(node) : tw_bool(false);
    if (flag.type != TW_BOOL)
        tw_yaml_refuse_scalar(findings, node, subject, "true or false");
    return flag.type == TW_BOOL && flag.as.integer;
}
