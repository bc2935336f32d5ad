#include "compile/text.h"
#include "edit/patch.h"

/* Text that is being written for a place in a file. */
typedef struct writer {
    tw_patch *patch;
    const tw_sheet *sheet;
    tw_markup text;
} writer;

static void put(writer *w, const char *text) {
    tw_put(w->patch, &w->text, text);
}

/* Here and below, a NULL indent is that of a place within a line, where no lines are begun. */
static void put_line(writer *w, const char *indent) {
    put(w, indent ? w->sheet->line_end : "");
    put(w, indent ? indent : "");
}

static const char *indent_of(tw_patch *patch, const tw_written *element) {
    return tw_indent_at(&patch->arena, element->sheet, element->lead);
}

static const char *deeper(const writer *w, const char *indent) {
    return indent ? tw_arena_format(&w->patch->arena, "%s%s", indent, w->sheet->step) : NULL;
}

/* Old text on its way to another place. */
typedef struct passage {
    const tw_sheet *sheet;
    uint32_t at;
    const char *old_indent;
    const char *indent;
} passage;

static void copy_exactly(writer *w, passage *p, uint32_t to) {
    for (uint32_t i = p->at; p->sheet->is_narrow != w->sheet->is_narrow && i < to; i++)
        if (p->sheet->text[i] & 0x80)
            tw_refuse_edit(w->patch, "the two files have different encodings");
    if (p->sheet == w->sheet)
        tw_append(w->patch, &w->text, p->sheet->text + p->at, to - p->at);
    else
        tw_append_lines(w->patch, &w->text, w->sheet, p->sheet->text + p->at, to - p->at);
    p->at = to;
}

static void copy_indented(writer *w, passage *p, uint32_t to) {
    const char *text = p->sheet->text;
    for (uint32_t i = p->at; p->old_indent && p->indent && i < to; i++) {
        size_t size = strlen(p->old_indent);
        if ((text[i] != '\n' && text[i] != '\r') || text[i + 1] == '\n' || text[i + 1] == '\r' ||
            i + 1 + size > to || strncmp(text + i + 1, p->old_indent, size) != 0)
            continue;
        copy_exactly(w, p, i + 1);
        put(w, p->indent);
        p->at += (uint32_t)size;
    }
    copy_exactly(w, p, to);
}

/* The lines in a value are part of it, and keep their indentation. */
static void copy_elements(writer *w, passage p, const tw_written *first, const tw_written *after,
                          uint32_t to) {
    for (const tw_written *element = first; element < after; element++) {
        for (const tw_attribute *given = element->attributes; given; given = given->next) {
            copy_indented(w, &p, given->value_mark.offset);
            copy_exactly(w, &p, tw_value_end(p.sheet, given));
        }
    }
    copy_indented(w, &p, to);
}

static void put_old(writer *w, const tw_written *element, const char *indent) {
    passage p = {element->sheet, element->lead, indent_of(w->patch, element), indent};
    copy_elements(w, p, element, element->after, element->trail);
}

static void put_attributes(writer *w, const json_t *attributes) {
    for (size_t i = 0; i < json_array_size(attributes); i++) {
        const char *name = NULL;
        const char *value = NULL;
        if (json_unpack(json_array_get(attributes, i), "[ss!]", &name, &value))
            tw_refuse_edit(w->patch, "an attribute must be a name and a value");
        put(w, " ");
        put(w, tw_attribute_text(w->patch, w->sheet, name, value));
    }
}

/* `wrapped`, unless it is NULL, is its first child. Jansson limits the depth. */
static void put_fresh(writer *w, const json_t *fresh, const tw_written *wrapped,
                      const char *indent) {
    const char *tag = json_string_value(json_object_get(fresh, "tag"));
    const json_t *children = json_object_get(fresh, "children");
    put(w, "<");
    put(w, tw_xml_name(w->patch, w->sheet, tag ? tag : ""));
    put_attributes(w, json_object_get(fresh, "attributes"));
    if (!wrapped && !json_array_size(children)) {
        put(w, w->sheet->empty_end);
        return;
    }
    const char *inner = deeper(w, indent);
    put(w, ">");
    if (wrapped) {
        put_line(w, inner);
        put_old(w, wrapped, inner);
    }
    for (size_t i = 0; i < json_array_size(children); i++) {
        put_line(w, inner);
        put_fresh(w, json_array_get(children, i), NULL, inner);
    }
    put_line(w, indent);
    put(w, tw_arena_format(&w->patch->arena, "</%s>", tag));
}

/* One of the two is NULL. */
typedef struct newcomer {
    const json_t *fresh;
    const tw_written *old;
} newcomer;

static void put_newcomer(writer *w, newcomer who, const char *indent) {
    if (who.old)
        put_old(w, who.old, indent);
    else
        put_fresh(w, who.fresh, NULL, indent);
}

static void finish(writer *w, uint32_t from, uint32_t to) {
    tw_splice_in(w->patch, w->sheet, from, to, w->text.items);
    tw_focus_on_splice(w->patch);
}

/* As it is spelt in the file's encoding. */
static const char *end_tag_of(tw_patch *patch, const tw_written *element) {
    const char *tag = element->sheet->text + element->start + 1;
    return tw_arena_format(&patch->arena, "</%.*s>", (int)strcspn(tag, " \t\r\n/>"), tag);
}

static void place_alone(writer *w, const tw_written *parent, newcomer who) {
    const char *indent = indent_of(w->patch, parent);
    const char *inner = deeper(w, indent);
    bool is_empty = parent->body == parent->end;
    put(w, is_empty ? ">" : "");
    put_line(w, inner);
    put_newcomer(w, who, inner);
    if (is_empty || !tw_indent_at(&w->patch->arena, w->sheet, parent->closer))
        put_line(w, indent);
    put(w, is_empty ? end_tag_of(w->patch, parent) : "");
    uint32_t at = is_empty ? parent->attributes_end : tw_past_line_comments(w->sheet, parent->body);
    finish(w, at, is_empty ? parent->end : at);
}

static void place_after(writer *w, const tw_written *sibling, newcomer who) {
    const char *indent = indent_of(w->patch, sibling);
    put_line(w, indent);
    put_newcomer(w, who, indent);
    finish(w, sibling->trail, sibling->trail);
}

static void place(tw_patch *patch, const tw_written *parent, const tw_written *before,
                  newcomer who) {
    writer w = {patch, parent->sheet, {0}};
    if (before && before->parent != parent)
        tw_refuse_edit(patch, "'before' must be a child of 'parent'");
    if (before) {
        const char *indent = indent_of(patch, before);
        put_newcomer(&w, who, indent);
        put_line(&w, indent);
        finish(&w, before->lead, before->lead);
    } else if (parent->last_child) {
        place_after(&w, parent->last_child, who);
    } else {
        place_alone(&w, parent, who);
    }
}

static void need_parent(tw_patch *patch, const tw_written *element) {
    if (!element->parent)
        tw_refuse_edit(patch, "<%s> is the outermost element of its file", element->element->tag);
}

static uint32_t past_spaces(const tw_sheet *sheet, uint32_t offset) {
    return offset + (uint32_t)strspn(sheet->text + offset, " \t\r\n");
}

static void take_out(tw_patch *patch, const tw_written *element) {
    const tw_sheet *sheet = element->sheet;
    const tw_written *parent = element->parent;
    need_parent(patch, element);
    uint32_t from = tw_before_blanks(sheet, element->lead);
    uint32_t to = element->trail;
    if (past_spaces(sheet, parent->body) == element->lead &&
        past_spaces(sheet, to) == parent->closer) {
        tw_splice_in(patch, sheet, parent->attributes_end, parent->end, sheet->empty_end);
        return;
    }
    if (element->next && tw_before_blanks(sheet, element->next->lead) == to) {
        /* The next one is on this line, and gets one of the two gaps. */
        to = from < element->lead ? element->next->lead : to;
        from = element->lead;
    } else {
        from -= sheet->text[from - 1] == '\n';
        from -= sheet->text[from - 1] == '\r';
    }
    tw_splice_in(patch, sheet, from, to, "");
}

void tw_insert_element(tw_patch *patch, const tw_written *parent, const tw_written *before,
                       const json_t *fresh) {
    place(patch, parent, before, (newcomer){.fresh = fresh});
}

void tw_move_element(tw_patch *patch, const tw_written *element, const tw_written *parent,
                     const tw_written *before) {
    if (parent >= element && parent < element->after)
        tw_refuse_edit(patch, "an element cannot be moved into itself");
    if (parent == element->parent && (before == element || before == element->next)) {
        tw_focus_on(patch, element);
        return;
    }
    take_out(patch, element);
    place(patch, parent, before, (newcomer){.old = element});
}

void tw_duplicate_element(tw_patch *patch, const tw_written *element) {
    need_parent(patch, element);
    place_after(&(writer){patch, element->sheet, {0}}, element, (newcomer){.old = element});
}

void tw_delete_element(tw_patch *patch, const tw_written *element) {
    take_out(patch, element);
}

void tw_wrap_element(tw_patch *patch, const tw_written *element, const json_t *fresh) {
    writer w = {patch, element->sheet, {0}};
    need_parent(patch, element);
    put_fresh(&w, fresh, element, indent_of(patch, element));
    finish(&w, element->lead, element->trail);
}

void tw_unwrap_element(tw_patch *patch, const tw_written *element) {
    writer w = {patch, element->sheet, {0}};
    const tw_written *first = tw_first_child(element);
    need_parent(patch, element);
    if (!first)
        tw_refuse_edit(patch, "<%s> has no children to leave", element->element->tag);
    uint32_t to = element->closer;
    while (tw_is_space(w.sheet->text[to - 1]))
        to--;
    passage p = {w.sheet, past_spaces(w.sheet, element->body), indent_of(patch, first),
                 indent_of(patch, element)};
    copy_elements(&w, p, first, element->after, to);
    finish(&w, element->start, element->end);
}
