#include "cli/catalog.h"

#include <stdlib.h>
#include <string.h>

#include <tickwood/ros_nodes.h>

#include "cli/message.h"
#include "compile/registry.h"
#include "groot2/model.h"
#include "nodes/machine.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void visit_provider(FILE *out, const tw_registry *registry, const tw_provider *provider,
                           tw_type_request asked, provided_visitor *visit) {
    size_t count = 0;
    while (provider->name_at && provider->name_at(provider->context, count))
        count++;
    const char **names = (const char **)need_memory(calloc(count + 1, sizeof *names));
    for (size_t i = 0; i < count; i++)
        names[i] = provider->name_at(provider->context, i);
    qsort((void *)names, count, sizeof *names, compare_names);
    for (size_t i = 0; i < count; i++) {
        tw_type_request request = asked;
        request.name = names[i];
        if (!tw_map_get(&registry->types, 0, names[i]))
            visit(out, names[i], provider->provide(provider->context, &request), request.fault);
    }
    free((void *)names);
}

void visit_provided_types(FILE *out, const tw_registry *registry, provider_choice choice,
                          tw_nav2 release, bool with_generic, provided_visitor *visit) {
    tw_type_request asked = {.nav2 = release, .checking = true, .listing = with_generic};
    for (uint32_t i = 0; i < registry->providers.count; i++) {
        const tw_provider *provider = &registry->providers.items[i];
        bool is_ros = provider->context == tw_ros_of(registry);
        if (choice == ALL_PROVIDERS || is_ros == (choice == ROS_PROVIDER))
            visit_provider(out, registry, provider, asked, visit);
    }
}

static void put_type_model(FILE *out, const char *name, const tw_node_type *type,
                           const char *fault) {
    (void)fault;
    if (type)
        tw_put_type_model(out, name, type);
}

/* A built-in node's forms are neighbours, from the earliest release on. */
static bool is_in_model(const tw_registry *registry, size_t index, tw_nav2 release) {
    const tw_node_type *type = tw_type_at(registry, index);
    const tw_node_type *next = tw_type_at(registry, index + 1);
    const tw_node_type *added = tw_map_get(&registry->types, 0, type->name);
    if (added)
        return added == type;
    if (type->behavior == &tw_finally || type->behavior == &tw_end_with_outcome ||
        type->behavior->flags & TW_SUPERVISED)
        return true;
    bool is_replaced = next && strcmp(next->name, type->name) == 0 && next->first_nav2 <= release;
    return type->first_nav2 && type->first_nav2 <= release && !is_replaced;
}

void put_model(FILE *out, const tw_registry *registry, tw_nav2 release) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<root BTCPP_format=\"4\">\n  "
          "<TreeNodesModel>\n",
          out);
    for (size_t i = 0; tw_type_at(registry, i); i++)
        if (is_in_model(registry, i, release))
            put_type_model(out, tw_type_at(registry, i)->name, tw_type_at(registry, i), NULL);
    /* `check` would take a generic node's model for all of its ports. */
    visit_provided_types(out, registry, ALL_PROVIDERS, release, false, put_type_model);
    fputs("  </TreeNodesModel>\n</root>\n", out);
}
