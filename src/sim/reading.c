#include "sim/reading.h"

#include "scenario/values.h"

static double number_in(const tw_yaml *node) {
    tw_value value = tw_yaml_spelled(node);
    return value.type == TW_REAL ? value.as.real : NAN;
}

double tw_read_number(tw_findings *findings, const tw_yaml *node, tw_range range, double fallback) {
    if (!node)
        return fallback;
    double number = number_in(node);
    if (number >= range.least && number <= range.most)
        return number;
    tw_arena *arena = findings->arena;
    tw_yaml_refuse_scalar(
        findings, node, tw_arena_format(arena, "'%s'", range.key),
        tw_arena_format(arena, "%s from %.10g to %.10g", range.unit, range.least, range.most));
    return fallback;
}

bool tw_read_coordinates(tw_findings *findings, const tw_yaml *node, const char *subject,
                         const char *wanted, tw_spot *spot) {
    if (node->kind != TW_YAML_LIST) {
        tw_yaml_refuse(findings, node, subject, wanted);
        return false;
    }
    if (node->size < 2 || node->size > 3) {
        tw_find(findings, true, node->place, "%s must be %s, not a list of %u", subject, wanted,
                node->size);
        return false;
    }
    static const char *const keys[] = {"x", "y", "yaw"};
    double numbers[3] = {0};
    const tw_yaml *item = node->first;
    for (size_t i = 0; i < TW_COUNT(keys) && item; i++, item = item->next)
        numbers[i] = tw_read_number(
            findings, item, (tw_range){keys[i], "a number", -TW_FURTHEST, TW_FURTHEST}, NAN);
    if (isnan(numbers[0] + numbers[1] + numbers[2]))
        return false;
    *spot = (tw_spot){{numbers[0], numbers[1]}, numbers[2]};
    return true;
}

bool tw_require_key(tw_findings *findings, const tw_yaml *mapping, const tw_yaml_form *form,
                    const tw_yaml *const *values, size_t key) {
    if (!values[key])
        tw_find(findings, true, mapping->place, "%s needs '%s'", form->subject, form->keys[key]);
    return values[key] != NULL;
}

tw_document *tw_read_named_file(tw_findings *findings, const tw_yaml *name, const char *subject) {
    if (!tw_yaml_is_scalar(name) || !name->size) {
        tw_yaml_refuse(findings, name, subject, "the name of a file");
        return NULL;
    }
    tw_document *file = TW_NEW(findings->arena, tw_document);
    file->name = tw_path_beside(findings->arena, name->place.document, name->text);
    file->order = name->place.document->order + 1;
    int error = tw_read_document(findings->arena, file);
    if (!error)
        return file;
    tw_find(findings, true, name->place, "cannot read '%s': %s", file->name,
            tw_document_error(error));
    return NULL;
}
