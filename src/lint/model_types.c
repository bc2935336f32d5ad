/* Ports whose models give one entry two types. The compiler knows only the plain types of a model;
 * here ROS messages count too. Other C++ names may be aliases of anything, and are let be. */
#include <string.h>

#include "lint/survey.h"

typedef struct declared {
    const char *name; /* NULL unless the model gives a message, a number or a boolean */
    int size;
    bool is_message;
    const tw_element *node;
} declared;

static declared declared_by(const tw_survey *survey, const tw_touch *touch) {
    const char *name =
        touch->port ? tw_model_says(survey->draft->compiler, tw_meaning_of(survey, touch->record),
                                    touch->port, "type")
                    : NULL;
    if (!name)
        return (declared){0};
    /* A model that was generated spells Path as Path_<std::allocator<void> >. */
    size_t size = strcspn(name, "<");
    const char *middle = memmem(name, size, "::msg::", strlen("::msg::"));
    const char *last = middle ? middle + strlen("::msg::") : NULL;
    bool is_message = last && !memchr(last, ':', size - (size_t)(last - name));
    bool is_plain = touch->port->type >= TW_BOOL && touch->port->type <= TW_REAL;
    size -= is_message && name[size - 1] == '_';
    return (declared){is_message || is_plain ? name : NULL, (int)size, is_message,
                      touch->spot.element};
}

static bool clash(declared a, declared b) {
    return (a.is_message || b.is_message) &&
           (a.size != b.size || memcmp(a.name, b.name, (size_t)a.size) != 0);
}

void tw_lint_model_types(const tw_survey *survey) {
    tw_draft *draft = survey->draft;
    declared *firsts = TW_NEW_ARRAY(draft->scratch, declared, draft->entries.count);
    for (uint32_t i = 0; i < draft->touches.count; i++) {
        const tw_touch *touch = &draft->touches.items[i];
        declared *first = &firsts[touch->entry];
        declared here = declared_by(survey, touch);
        if (!first->name)
            *first = here;
        else if (here.name && clash(*first, here))
            TW_WARN_OF(draft->compiler, TW_RULE_TYPE_CLASH, touch->spot,
                       "the entry '%s' is used as %.*s here, and as %.*s on line %u",
                       draft->entries.items[touch->entry].info.name, here.size, here.name,
                       first->size, first->name, (unsigned)first->node->place.line);
    }
}
