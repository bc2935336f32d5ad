#include "groot2/model.h"

#include <string.h>

#include "compile/xml_writer.h"

void tw_put_xml_attribute(FILE *out, const char *name, const char *value) {
    if (!value)
        return;
    fprintf(out, " %s=\"", name);
    tw_put_xml_text(out, value);
    fputc('"', out);
}

static void put_outcomes(FILE *out, const char *choices) {
    fputs(" outcomes=\"", out);
    for (; *choices; choices++)
        tw_put_xml_text(out, *choices == '|' ? ";" : (char[]){*choices, '\0'});
    fputc('"', out);
}

static void put_port_model(FILE *out, const tw_port *port) {
    static const char *const tags[] = {
        [TW_IN] = "input_port", [TW_OUT] = "output_port", [TW_INOUT] = "inout_port"};
    static const char *const cpp_types[TW_SCRIPT + 1] = {
        [TW_BOOL] = "bool", [TW_INT] = "int", [TW_REAL] = "double", [TW_TEXT] = "std::string"};
    fprintf(out, "      <%s", tags[port->direction]);
    tw_put_xml_attribute(out, "name", port->name);
    tw_put_xml_attribute(out, "type", port->object ? port->object->name : cpp_types[port->type]);
    tw_put_xml_attribute(out, "default", port->default_text);
    if (port->choices && port->flags & (TW_SUCCESS_OUTCOME | TW_FAILURE_OUTCOME))
        put_outcomes(out, port->choices);
    fputc('>', out);
    tw_put_xml_text(out, port->description ? port->description : "");
    fprintf(out, "</%s>\n", tags[port->direction]);
}

const char *tw_kind_tag(tw_kind kind) {
    static const char *const tags[] = {[TW_ACTION] = "Action",
                                       [TW_CONDITION] = "Condition",
                                       [TW_CONTROL] = "Control",
                                       [TW_DECORATOR] = "Decorator",
                                       [TW_SUBTREE] = "SubTree"};
    return tags[kind];
}

void tw_put_type_model(FILE *out, const char *name, const tw_node_type *type) {
    fprintf(out, "    <%s", tw_kind_tag(type->kind));
    tw_put_xml_attribute(out, "ID", name);
    fputs(">\n", out);
    for (size_t i = 0; i < type->port_count; i++)
        if (type->ports[i].direction != TW_PRIVATE && !tw_is_port_below(&type->ports[i]))
            put_port_model(out, &type->ports[i]);
    fprintf(out, "    </%s>\n", tw_kind_tag(type->kind));
}
