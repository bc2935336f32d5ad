/* A genome as elements, for the compiler's builder or for a file. */
#include <stdlib.h>
#include <string.h>

#include <tickwood/program.h>

#include "compile/compiler.h"
#include "compile/xml_writer.h"
#include "evolve/grammar.h"

enum { NUMBER_SIZE = 32 };

typedef TW_VECTOR(const tw_element *) element_set;

typedef struct speller {
    const tw_grammar *grammar;
    tw_genome genome;
    tw_source *source; /* or else it goes to `xml` */
    tw_xml_writer xml;
    tw_arena scratch;
    element_set subtrees, models; /* those that are used */
    bool lacks_memory;
} speller;

static void open_tag(speller *s, const char *tag) {
    if (s->source)
        tw_source_open(s->source, tag);
    else
        tw_xml_open(&s->xml, tag);
}

static void put_attribute(speller *s, const char *name, const char *value) {
    if (s->source)
        tw_source_attribute(s->source, name, value);
    else
        tw_xml_attribute(&s->xml, name, value);
}

static void close_tag(speller *s, const char *tag) {
    if (s->source)
        tw_source_close(s->source);
    else
        tw_xml_close(&s->xml, tag);
}

static void put_number(speller *s, const char *name, const char *opening, double value) {
    size_t size = strlen(opening);
    char *text = tw_arena_take(&s->scratch, 1, size + NUMBER_SIZE);
    s->lacks_memory |= !text;
    if (!text)
        return;
    memcpy(text, opening, size + 1);
    tw_format_value(tw_real(value), text + size, NUMBER_SIZE);
    put_attribute(s, name, text);
}

/* Takes NULL. */
static void add_once(speller *s, element_set *set, const tw_element *element) {
    for (uint32_t i = 0; element && i < set->count; i++)
        if (set->items[i] == element)
            return;
    s->lacks_memory |= element && !TW_PUSH(&s->scratch, *set, element);
}

static void note_use(speller *s, const tw_element *element) {
    const char *type = tw_type_name_of(element);
    if (!type)
        return;
    if (!strcmp(element->tag, "SubTree") || type == element->tag)
        add_once(s, &s->subtrees, tw_subtree_named(s->grammar, type));
    add_once(s, &s->models, tw_map_get(&s->grammar->models, 0, type));
}

static void open_element(speller *s, const tw_element *element, const tw_attribute *tuned,
                         double value) {
    open_tag(s, element->tag);
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (given == tuned)
            put_number(s, given->name, given->value, value);
        else
            put_attribute(s, given->name, given->value);
    if (s->grammar->subtrees.count || s->grammar->models.count)
        note_use(s, element);
}

static void copy_element(speller *s, const tw_element *element, const tw_attribute *tuned,
                         double value) {
    open_element(s, element, tuned, value);
    for (const tw_element *child = element->children; child; child = child->next)
        copy_element(s, child, tuned, value);
    close_tag(s, element->tag);
}

/* Returns the gene after the subtree. */
static uint32_t put_genes(speller *s, uint32_t at) {
    const tw_gene *genes = s->genome.genes;
    const tw_piece *piece = tw_piece_at(s->grammar, s->genome, at);
    uint32_t next = at + 1;
    if (piece->role == TW_PIECE_LEAF) {
        copy_element(s, piece->element, piece->tuned, genes[at].value);
        return next;
    }
    open_element(s, piece->element, piece->tuned, genes[at].value);
    while (next < s->genome.count && genes[next].depth > genes[at].depth)
        next = put_genes(s, next);
    close_tag(s, piece->element->tag);
    return next;
}

static void put_attempts(speller *s) {
    bool retries = s->grammar->attempts > 1;
    if (retries) {
        char count[NUMBER_SIZE];
        tw_format_value(tw_int(s->grammar->attempts), count, sizeof count);
        open_tag(s, "RetryUntilSuccessful");
        put_attribute(s, "num_attempts", count);
    }
    put_genes(s, 0);
    if (retries)
        close_tag(s, "RetryUntilSuccessful");
}

static void put_models(speller *s) {
    open_tag(s, "TreeNodesModel");
    for (uint32_t i = 0; i < s->models.count; i++)
        copy_element(s, s->models.items[i], NULL, 0);
    close_tag(s, "TreeNodesModel");
}

/* False without memory. */
static bool put_trees(speller *s) {
    const tw_grammar *grammar = s->grammar;
    s->scratch.allocator = &tw_libc_allocator;
    open_tag(s, "BehaviorTree");
    if (s->source && s->source->built)
        s->source->built->document.name = grammar->output;
    put_attribute(s, "ID", TW_EVOLVED_TREE);
    if (grammar->epilogue)
        open_tag(s, "Sequence");
    for (const tw_element *first = grammar->prologue; first; first = first->next)
        copy_element(s, first, NULL, 0);
    put_attempts(s);
    if (grammar->epilogue) {
        copy_element(s, grammar->epilogue, NULL, 0);
        close_tag(s, "Sequence");
    }
    close_tag(s, "BehaviorTree");
    for (uint32_t i = 0; i < s->subtrees.count; i++)
        copy_element(s, s->subtrees.items[i], NULL, 0);
    if (s->models.count)
        put_models(s);
    tw_arena_free(&s->scratch);
    return !s->lacks_memory;
}

tw_source *tw_genome_source(const tw_grammar *grammar, tw_genome genome,
                            const tw_registry *registry) {
    speller s = {.grammar = grammar, .genome = genome, .source = tw_source_create(registry)};
    if (!s.source || put_trees(&s))
        return s.source;
    tw_source_destroy(s.source);
    return NULL;
}

bool tw_write_genome(const tw_grammar *grammar, tw_genome genome, const char *comment, FILE *out) {
    speller s = {.grammar = grammar, .genome = genome, .xml.out = out};
    tw_xml_open_root(&s.xml, TW_EVOLVED_TREE);
    if (comment)
        tw_xml_comment(&s.xml, comment);
    bool is_whole = put_trees(&s);
    tw_xml_close(&s.xml, "root");
    return is_whole;
}
