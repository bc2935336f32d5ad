/* The embedded store, in CPU time: tickwood-knowledge [TRIPLES]. Queries run within the tick, so
 * that no thread's wake-up is counted. */
#include <err.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <tickwood/knowledge.h>
#include <tickwood/tickwood.h>

enum { CLASSES = 100, TRIPLES_PER_THING = 4, DEFAULT_TRIPLES = 100000 };

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void write_facts(FILE *out, long triples) {
    fputs("@prefix : <urn:b:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n", out);
    for (int i = 1; i <= CLASSES; i++)
        fprintf(out, ":class%d rdfs:subClassOf :class%d .\n", i, i / 2);
    for (long i = 0; i < triples / TRIPLES_PER_THING; i++)
        fprintf(out,
                ":thing%ld a :class%ld ; :isOn :shelf%ld ; :mass %ld.5 ; :label \"no. %ld\" .\n", i,
                i % CLASSES, i % 1000, i, i);
}

static tw_program *load(const tw_registry *registry, const char *node, const char *path) {
    char xml[600];
    (void)snprintf(
        xml, sizeof xml,
        "<root BTCPP_format='4'><BehaviorTree ID='A'><%s files='%s'/></BehaviorTree></root>", node,
        path);
    tw_program *program = tw_load_text(registry, xml, NULL);
    if (!program)
        errx(1, "the tree does not load");
    return program;
}

/* Seconds for each tick. With `changes`, the entry `it` has another number in each. */
static double time_ticks(tw_instance *instance, tw_entry it, long count, bool changes) {
    double start = cpu_seconds();
    for (long i = 0; i < count; i++)
        if ((changes && !tw_write(instance, it, tw_int(i), 0)) ||
            tw_tick(instance, tw_time_at(0)) != TW_SUCCESS)
            errx(1, "a tick did not succeed");
    return (cpu_seconds() - start) / (double)count;
}

int main(int argc, char **argv) {
    long triples = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_TRIPLES;
    char path[] = "/tmp/tickwood-facts-XXXXXX";
    FILE *out = fdopen(mkstemp(path), "w");
    if (!out || triples < 100)
        errx(2, "usage: tickwood-knowledge [TRIPLES, from 100]");
    write_facts(out, triples);
    fclose(out);
    tw_knowledge_options options = {.interfaces = tw_interfaces_create(), .repeatable = true};
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_knowledge_nodes(registry, &options);

    double start = cpu_seconds();
    tw_program *query = load(registry,
                             "SemanticQueryCondition entity.on='{it}' query_result_id='{id}' "
                             "sparql_query='PREFIX : &lt;urn:b:> "
                             "SELECT ?target { ?target :isOn ?on ; a :class1 }'",
                             path);
    printf("load %ld triples  %.1f ms\n", triples, 1e3 * (cpu_seconds() - start));
    tw_program *update = load(registry,
                              "AssertFact subject='urn:b:thing7' predicate='urn:b:mass' "
                              "number='{it}' replace='true'",
                              path);
    unlink(path);
    tw_instance *asker = tw_instance_create(query);
    tw_instance *teller = tw_instance_create(update);
    tw_write(asker, tw_find_entry(query, "it"), tw_text("urn:b:shelf7"), 0);
    printf("first query  %.0f us\n", 1e6 * time_ticks(asker, 0, 1, false));
    printf("unchanged query  %.0f ns\n", 1e9 * time_ticks(asker, 0, 100 * triples, false));
    printf("assertion  %.1f us\n",
           1e6 * time_ticks(teller, tw_find_entry(update, "it"), triples / 10, true));

    tw_instance_destroy(asker);
    tw_instance_destroy(teller);
    tw_program_destroy(query);
    tw_program_destroy(update);
    tw_registry_destroy(registry);
    tw_interfaces_destroy(options.interfaces);
    return 0;
}
