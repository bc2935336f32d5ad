/* AssertFact and RetractFact. */
#include "knowledge/nodes.h"

/* The three for the object are in the order of tw_term_kind. */
enum { SUBJECT = TW_KB_OWN_PORTS, PREDICATE, OBJECT, TEXT, NUMBER, CLEARS };

/* With no `object`, it is a pattern for every value. */
static void spell_fact(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                       uint32_t object, const char *any) {
    tw_spell_port(type, values, speller, SUBJECT, TW_TERM_ENTITY);
    if (values[PREDICATE].type == TW_TEXT && values[PREDICATE].size == 1 &&
        *values[PREDICATE].as.text == 'a')
        fputs(" <" TW_RDF_TYPE "> ", speller->out);
    else
        tw_spell_port(type, values, speller, PREDICATE, TW_TERM_ENTITY);
    if (object)
        tw_spell_port(type, values, speller, object, (tw_term_kind)(object - OBJECT));
    fprintf(speller->out, "%s .", object ? "" : any);
}

static void spell_operation(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                            const char *verb, uint32_t object) {
    const char *graph = type->source->endpoint.graph;
    fprintf(speller->out, "%s {", verb);
    if (graph) {
        fputs(" GRAPH", speller->out);
        tw_spell_term(speller, &(tw_term){"graph", TW_TERM_ENTITY, tw_text(graph)});
        fputs("{", speller->out);
    }
    spell_fact(type, values, speller, object, "?value");
    fputs(graph ? " } }" : " }", speller->out);
}

static void compose(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                    tw_errand *errand) {
    errand->is_update = true;
    errand->adds = type->family == &tw_assert_fact;
    errand->clears = values[CLEARS].type == TW_BOOL && values[CLEARS].as.integer;
    uint32_t object = 0;
    int count = 0;
    for (uint32_t port = OBJECT; port <= NUMBER; port++) {
        count += type->is_given[port];
        object = type->is_given[port] ? port : object;
    }
    if (count + (errand->clears && !errand->adds) != 1)
        tw_report_trouble(&errand->reply, TW_KB_BAD_VALUE, "give one of 'object', 'text'%s",
                          errand->adds ? " and 'number'" : ", 'number' and all=\"true\"");
    if (!type->source || !type->source->sparql) {
        spell_fact(type, values, speller, object, "0");
        return;
    }
    if (errand->clears)
        spell_operation(type, values, speller, "DELETE WHERE", 0);
    if (errand->clears && object)
        fputs(" ;\n", speller->out);
    if (object)
        spell_operation(type, values, speller, errand->adds ? "INSERT DATA" : "DELETE DATA",
                        object);
}

static tw_status tick(tw_node *node) {
    tw_kb_seat *seat = tw_seat_of(node);
    const tw_reply *reply = NULL;
    tw_status status = seat ? tw_perform(node, seat, &reply) : TW_ERROR;
    return status == TW_SUCCESS ? tw_answer_with(node, reply->trouble, reply->details) : status;
}

#define FACT_PORTS(last, what)                                                                     \
    {                                                                                              \
        {.name = "subject", .type = TW_TEXT, .flags = TW_REQUIRED, .description = "An IRI."},      \
            {.name = "predicate",                                                                  \
             .type = TW_TEXT,                                                                      \
             .flags = TW_REQUIRED,                                                                 \
             .description = "An IRI, or `a` for rdf:type."},                                       \
            {.name = "object", .type = TW_TEXT, .description = "The value, if it is an IRI."},     \
            {.name = "text", .type = TW_TEXT, .description = "The value, if it is a text."},       \
            {.name = "number", .type = TW_REAL, .description = "The value, if it is a number."}, { \
            .name = (last), .type = TW_BOOL, .flags = TW_LITERAL_ONLY, .default_text = "false",    \
            .description = (what)                                                                  \
        }                                                                                          \
    }

static const tw_port assert_ports[] =
    FACT_PORTS("replace", "Retracts the property's other values in the same step.");
static const tw_port retract_ports[] = FACT_PORTS("all", "In place of a value: every value.");

const tw_kb_family tw_assert_fact = {
    .name = "AssertFact",
    .kind = TW_ACTION,
    .description = "Adds a fact to a knowledge graph. One that is there already changes nothing.",
    .ports = assert_ports,
    .port_count = TW_COUNT(assert_ports),
    .tick = tick,
    .compose = compose};

const tw_kb_family tw_retract_fact = {
    .name = "RetractFact",
    .kind = TW_ACTION,
    .description = "Takes a stated fact from a knowledge graph, and with it what followed only "
                   "from that. It also succeeds if there was no such fact.",
    .ports = retract_ports,
    .port_count = TW_COUNT(retract_ports),
    .tick = tick,
    .compose = compose};
