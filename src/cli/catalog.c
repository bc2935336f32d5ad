#include "cli/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "compile/registry.h"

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

void visit_provided_types(FILE *out, const tw_registry *registry, tw_nav2 release,
                          bool with_generic, provided_visitor *visit) {
    tw_type_request asked = {.nav2 = release, .checking = true, .listing = with_generic};
    for (uint32_t i = 0; i < registry->providers.count; i++)
        visit_provider(out, registry, &registry->providers.items[i], asked, visit);
}

/* For an attribute's value too. XML has no way to hold most control characters. */
static void put_escaped(FILE *out, const char *text) {
    for (; *text; text++) {
        if (strchr("<>&\"\t\n\r", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, out);
    }
}

static void put_attribute(FILE *out, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(out, " %s=\"", name);
    put_escaped(out, value);
    fputc('"', out);
}

static void put_port_model(FILE *out, const tw_port *port) {
    static const char *const tags[] = {
        [TW_IN] = "input_port", [TW_OUT] = "output_port", [TW_INOUT] = "inout_port"};
    static const char *const cpp_types[TW_SCRIPT + 1] = {
        [TW_BOOL] = "bool", [TW_INT] = "int", [TW_REAL] = "double", [TW_TEXT] = "std::string"};
    fprintf(out, "      <%s", tags[port->direction]);
    put_attribute(out, "name", port->name);
    put_attribute(out, "type", port->object ? port->object->name : cpp_types[port->type]);
    put_attribute(out, "default", port->default_text);
    fputc('>', out);
    put_escaped(out, port->description ? port->description : "");
    fprintf(out, "</%s>\n", tags[port->direction]);
}

static void put_type_model(FILE *out, const char *name, const tw_node_type *type,
                           const char *fault) {
    static const char *const tags[] = {[TW_ACTION] = "Action",
                                       [TW_CONDITION] = "Condition",
                                       [TW_CONTROL] = "Control",
                                       [TW_DECORATOR] = "Decorator"};
    (void)fault;
    if (!type)
        return;
    fprintf(out, "    <%s", tags[type->kind]);
    put_attribute(out, "ID", name);
    fputs(">\n", out);
    for (size_t i = 0; i < type->port_count; i++)
        if (type->ports[i].direction != TW_PRIVATE)
            put_port_model(out, &type->ports[i]);
    fprintf(out, "    </%s>\n", tags[type->kind]);
}

/* A built-in node's forms are neighbours, from the earliest release on. */
static bool is_in_model(const tw_registry *registry, size_t index, tw_nav2 release) {
    const tw_node_type *type = tw_type_at(registry, index);
    const tw_node_type *next = tw_type_at(registry, index + 1);
    const tw_node_type *added = tw_map_get(&registry->types, 0, type->name);
    if (added)
        return added == type;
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
    visit_provided_types(out, registry, release, false, put_type_model);
    fputs("  </TreeNodesModel>\n</root>\n", out);
}
