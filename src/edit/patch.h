/* An edit, as splices of the files' texts. All that no splice covers stays as it is.
 *
 *     patch.c     splices, and how they become bytes
 *     markup.c    names, values and attributes, written in a file's own way
 *     shape.c     inserting, moving, wrapping and deleting elements
 *     rename.c    trees, states and outcomes
 *     keys.c      blackboard keys */
#ifndef TW_EDIT_PATCH_H
#define TW_EDIT_PATCH_H

#include "edit/reading.h"

typedef struct tw_splice {
    const tw_sheet *sheet;
    uint32_t from;
    uint32_t to;
    const char *text;
    uint32_t order;
    bool is_focus;
} tw_splice;

enum { TW_REFUSAL_SIZE = 600 };

/* Its arena's escape is taken for a refusal too. */
typedef struct tw_patch {
    const tw_edit_reading *reading;
    tw_arena arena;
    TW_VECTOR(tw_splice) splices;
    char refusal[TW_REFUSAL_SIZE];
    bool keeps_wiring; /* or else it is to be refused */
    bool may_not_parse;
    /* Where the last search in a value ended. */
    const tw_attribute *attribute;
    uint32_t in_value;
    uint32_t in_text;
    /* Once it is applied, the edit's element is the first from here on. */
    const tw_buffer *focus_buffer;
    uint32_t focus_offset;
} tw_patch;

_Noreturn void tw_refuse_edit(tw_patch *patch, const char *format, ...) TW_PRINTF(2, 3);

void tw_splice_in(tw_patch *patch, const tw_sheet *sheet, uint32_t from, uint32_t to,
                  const char *text);
/* The edit's element is the first in the last splice. */
void tw_focus_on_splice(tw_patch *patch);
void tw_focus_on(tw_patch *patch, const tw_written *element);

/* The sheet's new bytes, in the arena, with its mark and its encoding; no `bytes` if it has no
 * splice. */
tw_content tw_apply_patch(tw_patch *patch, const tw_sheet *sheet);

/* "UTF-8", "UTF-16LE", "UTF-16BE" or "ISO-8859-1". */
const char *tw_encoding_of(const tw_sheet *sheet);

/* All of a file, as UTF-8, and back. */
const char *tw_whole_text(tw_patch *patch, const tw_sheet *sheet);
void tw_replace_text(tw_patch *patch, const tw_sheet *sheet, const char *text);

/* markup.c */

typedef TW_VECTOR(char) tw_markup;
void tw_append(tw_patch *patch, tw_markup *markup, const char *text, size_t size);
static inline void tw_put(tw_patch *patch, tw_markup *markup, const char *text) {
    tw_append(patch, markup, text, strlen(text));
}
/* With the sheet's line ends. */
void tw_append_lines(tw_patch *patch, tw_markup *markup, const tw_sheet *sheet, const char *text,
                     size_t size);

/* Returns the name, unless it refuses it. */
const char *tw_xml_name(tw_patch *patch, const tw_sheet *sheet, const char *name);
/* As name="value". */
const char *tw_attribute_text(tw_patch *patch, const tw_sheet *sheet, const char *name,
                              const char *value);
/* A NULL value removes it. */
void tw_set_attribute(tw_patch *patch, const tw_written *element, const char *name,
                      const char *value);
/* Replaces these bytes of the value as it is read. */
void tw_splice_value(tw_patch *patch, const tw_written *element, const tw_attribute *attribute,
                     size_t offset, size_t size, const char *with);

/* shape.c. `fresh` is the protocol's Fresh, and a NULL `before` is the end. */

void tw_insert_element(tw_patch *patch, const tw_written *parent, const tw_written *before,
                       const json_t *fresh);
void tw_move_element(tw_patch *patch, const tw_written *element, const tw_written *parent,
                     const tw_written *before);
void tw_duplicate_element(tw_patch *patch, const tw_written *element);
void tw_delete_element(tw_patch *patch, const tw_written *element);
void tw_wrap_element(tw_patch *patch, const tw_written *element, const json_t *fresh);
void tw_unwrap_element(tw_patch *patch, const tw_written *element);

/* rename.c and keys.c */

void tw_need_meanings(tw_patch *patch);
void tw_need_free_tree_id(tw_patch *patch, const char *id);
void tw_rename_element(tw_patch *patch, const tw_written *element, const char *to);
void tw_rename_outcome(tw_patch *patch, const tw_written *element, const char *from,
                       const char *to);
void tw_rename_key(tw_patch *patch, const tw_written *element, const char *from, const char *to);
/* As the protocol's Keys has them. */
json_t *tw_keys_at(tw_patch *patch, const tw_written *element);

#endif
