/* Ports whose models give one entry two types. The compiler knows only the plain types of a model;
 * here messages and other classes count too. */
#include <ctype.h>
#include <string.h>

#include "lint/survey.h"

typedef struct declared {
    const char *name; /* NULL unless the model gives a class, a number or a boolean */
    int size;
    bool is_class;
    const tw_element *node;
} declared;

static const char *unqualified(const char *name, size_t size) {
    const char *colon = memrchr(name, ':', size);
    return colon ? colon + 1 : name;
}

/* A name in lower case, or a member such as Path::SharedPtr, may be an alias of anything. BT::Any
 * and BT::AnyTypeAllowed take every type. */
static bool names_class(const char *name, size_t size) {
    const char *own = unqualified(name, size);
    for (const char *part = name; part < own; part++)
        if (isupper((unsigned char)*part) && (part == name || part[-1] == ':'))
            return false;
    return isupper((unsigned char)*own) && strncmp(own, "Any", strlen("Any")) != 0;
}

static declared declared_by(const tw_survey *survey, const tw_touch *touch) {
    const char *name =
        touch->port ? tw_model_says(survey->draft->compiler, tw_meaning_of(survey, touch->record),
                                    touch->port, "type")
                    : NULL;
    if (!name)
        return (declared){0};
    /* A model that was generated spells Path as Path_<std::allocator<void> >. */
    size_t size = strcspn(name, "<");
    bool is_class = names_class(name, size);
    bool is_plain = touch->port->type >= TW_BOOL && touch->port->type <= TW_REAL;
    size -= is_class && name[size - 1] == '_';
    return (declared){is_class || is_plain ? name : NULL, (int)size, is_class, touch->spot.element};
}

/* One model may leave out the namespaces that another spells. */
static bool clash(declared a, declared b) {
    declared whole = a.size > b.size ? a : b;
    declared tail = a.size > b.size ? b : a;
    const char *end = whole.name + whole.size - tail.size;
    bool are_alike =
        !memcmp(end, tail.name, (size_t)tail.size) && (end == whole.name || end[-1] == ':');
    return (a.is_class || b.is_class) && !are_alike;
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
