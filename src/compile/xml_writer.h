/* Writes trees as indented XML, with the literals and the names that their scripts need. */
#ifndef TW_COMPILE_XML_WRITER_H
#define TW_COMPILE_XML_WRITER_H

#include <stdio.h>

#include <tickwood/value.h>

#include "compile/map.h"

/* Start one as {.out = ...}, and ask the stream for errors at the end. */
typedef struct tw_xml_writer {
    FILE *out;
    uint32_t depth;
    bool in_tag; /* attributes may still follow */
} tw_xml_writer;

/* Tags and the names of attributes are written as they are. For a type whose name is a user's
 * text, open "Action" and give it an "ID". */
void tw_xml_open(tw_xml_writer *xml, const char *tag);
void tw_xml_attribute(tw_xml_writer *xml, const char *name, const char *value);
void tw_xml_close(tw_xml_writer *xml, const char *tag);
/* On a line of its own. Any text will do. */
void tw_xml_comment(tw_xml_writer *xml, const char *text);
/* An element with no children. After the tag come names and values in turn, and then NULL. */
void tw_xml_leaf(tw_xml_writer *xml, const char *tag, ...) __attribute__((sentinel));
/* Opens "root", for version 4. */
void tw_xml_open_root(tw_xml_writer *xml, const char *main_tree);

/* Whether XML can hold the text: it is UTF-8, and has no control character but tabs and line ends.
 * The writer puts U+FFFD for each byte that it cannot hold. */
bool tw_is_xml_text(const char *text);
/* As the content of an element, or of an attribute in double quotes. */
void tw_put_xml_text(FILE *out, const char *text);

/* For the rest, the arena must have an escape. */

/* An operand that gives exactly this boolean, number or text, whatever quotes it has. */
const char *tw_script_literal(tw_arena *arena, tw_value value);

/* Whether a script reads the text as one entry, with no fields. */
bool tw_is_plain_key(const char *text);

/* Gives texts plain keys, which serve as IDs too. Start one as {.arena = ...}. */
typedef struct tw_namer {
    tw_arena *arena;
    tw_map map;
} tw_namer;

/* No later text gets this name. */
void tw_reserve_name(tw_namer *namer, const char *name);
/* The same text always gets the same key, and no other text gets that. A plain key that is still
 * free stays as it is, so ask for those first. "at(r1, dock)" becomes at_r1_dock, or at_r1_dock_2.
 */
const char *tw_key_for(tw_namer *namer, const char *text);

#endif
