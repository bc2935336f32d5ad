/* Teams had nodes of their own under the standard nodes' names, and their trees keep their meaning.
 */
#include "compile/compiler.h"

/* As one does that `tickwood nodes --xml` wrote, and that an editor has copied into a file. */
static bool describes(const tw_node_type *model, const tw_node_type *standard) {
    size_t count = 0;
    for (size_t i = 0; i < standard->port_count; i++) {
        const tw_port *port = &standard->ports[i];
        bool is_listed = tw_port_named(model, port->name) < model->port_count;
        if (!is_listed && port->direction != TW_PRIVATE && !tw_is_port_below(port))
            return false;
        count += is_listed;
    }
    return model->kind == standard->kind && count == model->port_count;
}

/* A slip of the hand is not one, so that it gets its error. */
static bool is_foreign(const tw_compiler *compiler, const tw_element *element,
                       const tw_attribute *given, const tw_node_type *standard) {
    if (given->supply || !tw_is_port_name(given->name) || standard->open_ports ||
        tw_port_named(standard, given->name) < standard->port_count ||
        tw_is_for_above(compiler, element, given->name))
        return false;
    tw_nearest slip = tw_near_miss_of(given->name);
    for (size_t i = 0; i < standard->port_count; i++)
        tw_consider(&slip, standard->ports[i].name);
    tw_consider_ports_above(&slip, compiler, element);
    return !slip.best;
}

static bool has_other_shape(const tw_compiler *compiler, const tw_element *element,
                            const tw_node_type *standard) {
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (is_foreign(compiler, element, given, standard))
            return true;
    return element->children && tw_is_leaf_kind(standard->kind);
}

bool tw_is_mocked(const tw_compiler *compiler, const tw_element *element, const char *name) {
    const tw_map *mocked = compiler->source->mocked;
    if (!mocked || !compiler->checking || element->children)
        return false;
    const char *own_name = tw_own_name_of(element);
    return tw_map_get(mocked, 0, name) || (own_name && tw_map_get(mocked, 0, own_name));
}

bool tw_is_mocked_standard(const tw_compiler *compiler, const tw_element *element,
                           const char *name) {
    const tw_variant_list *builtin = tw_map_get(&compiler->registry->builtins, 0, name);
    return builtin && builtin->is_standard && tw_is_mocked(compiler, element, name);
}

bool tw_is_mocked_namesake(const tw_compiler *compiler, const tw_element *element,
                           const tw_node_type *provided) {
    bool lacks_port = false;
    if (!tw_is_mocked(compiler, element, tw_type_name_of(element)))
        return false;
    for (const tw_port *port = provided->ports; port < provided->ports + provided->port_count;
         port++)
        lacks_port |=
            port->flags & TW_REQUIRED && !port->default_text && !tw_gives_port(element, port);
    return lacks_port;
}

bool tw_is_namesake(const tw_compiler *compiler, const tw_element *element, const char *name,
                    const tw_node_type *standard) {
    const tw_tree *tree = compiler->dialect == TW_DIALECT_3 && !element->children
                              ? tw_tree_seen_from(compiler, element, name)
                              : NULL;
    if (tree && tree->progress != TW_RESOLVING)
        return true;
    const tw_node_type *model = tw_map_get(&compiler->models, 0, name);
    if (model && (compiler->checking || compiler->c_output) && !describes(model, standard))
        return true;
    return tw_is_mocked_standard(compiler, element, name) ||
           (compiler->checking && !model && has_other_shape(compiler, element, standard));
}
