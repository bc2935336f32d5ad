/* BehaviorTree.CPP's XML parser is lenient, and people's files rely on it. This rewrites what it
 * accepts into XML that means the same to a strict parser. */
#ifndef TW_COMPILE_XML_REPAIR_H
#define TW_COMPILE_XML_REPAIR_H

#include "compile/document.h"

/* From `repaired` on, until the next anchor, the repaired text is the original from `original` on.
 */
typedef struct tw_anchor {
    uint32_t repaired;
    uint32_t original;
} tw_anchor;

typedef struct tw_repaired {
    TW_VECTOR(char) text;
    TW_VECTOR(tw_anchor) anchors;
    uint32_t last_anchor;
    /* A tag with too many attributes, or NULL. Expat would take seconds to read it. */
    const char *crowded_tag;
} tw_repaired;

/* False without memory. */
bool tw_repair_xml(tw_arena *arena, const tw_document *document, tw_repaired *repaired);

/* Offsets must be asked for in rising order. */
size_t tw_original_offset(tw_repaired *repaired, size_t offset);

/* The size of the `&lt;` or `&#60;` at the start of the text, or 0 if it is something else. */
size_t tw_reference_size(const char *text);

#endif
