/* Text to words and lists, and finding the parenthesis that is missing or too many. */
#include "compile/text.h"
#include "plan/pddl/reader.h"

/* Every keyword is within `define` and a section, which shows where the balance is first lost. */
enum { KEYWORD_DEPTH = 2 };

typedef struct open_list {
    tw_pddl_item *list;
    tw_pddl_item *last;
    uint32_t indentation; /* of the line on which it opens */
} open_list;

typedef struct parser {
    tw_pddl_reader *reader;
    open_list open[TW_PDDL_LIMIT + 1];
    uint32_t depth;
    uint32_t line;
    uint32_t indentation;
    /* Lists since the last keyword that look as if they should have been closed. */
    const tw_pddl_item *overfull;
    const tw_pddl_item *outdented;
    const tw_pddl_item *unclosed; /* the best guess, once a keyword is too deep */
    tw_pddl_item closer;          /* the last ')' of a section */
    tw_pddl_item early_closer;    /* the first one after which the section went on */
} parser;

tw_place tw_pddl_place(const tw_pddl_reader *self, const tw_pddl_item *item) {
    tw_place place = self->origin;
    if (!place.line)
        return place;
    place.column = item->line == 1 ? place.column + item->column - 1 : item->column;
    place.line += item->line - 1;
    place.offset += item->offset;
    if (place.document && place.offset > place.document->size)
        place.offset = (uint32_t)place.document->size;
    return place;
}

void tw_pddl_fail(tw_pddl_reader *self, const tw_pddl_item *at, const char *suggestion,
                  const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tw_vfind(self->findings, true, tw_pddl_place(self, at), format, arguments);
    va_end(arguments);
    if (suggestion)
        tw_suggest(self->findings, "%s", suggestion);
    longjmp(self->failure, 1);
}

int tw_pddl_index_of(const char *word, const char *const *words) {
    for (int i = 0; *word && words[i]; i++)
        if (*word == *words[i] && !strcmp(word, words[i]))
            return i;
    return -1;
}

void tw_pddl_expect(tw_pddl_reader *self, const tw_pddl_item *list, uint32_t count,
                    const char *form) {
    if (list->count != count + 1)
        tw_pddl_fail(self, list,
                     tw_arena_format(self->arena, "write (%s %s)", tw_pddl_head(list), form),
                     "'%s' takes %u part%s, but has %u", tw_pddl_head(list), count,
                     count == 1 ? "" : "s", list->count - 1);
}

/* Web pages and word processors put in hard spaces. */
static size_t space_size(const char *at) {
    return at[0] == '\xC2' && at[1] == '\xA0' ? 2 : tw_is_space(*at) || *at == '\f';
}

static bool is_control(char c) {
    return (unsigned char)c < ' ' || c == '\x7F';
}

/* Moves `*at` to the next token, and returns its size, which is 0 at the end. */
static size_t find_token(const tw_document *document, size_t *at) {
    const char *text = document->text;
    while (text[*at] == ';' || space_size(text + *at))
        *at += text[*at] == ';' ? strcspn(text + *at, "\r\n") : space_size(text + *at);
    if (*at >= document->size)
        return 0;
    const char *start = text + *at;
    const char *end = start + 1;
    if (*start != '(' && *start != ')')
        while (!is_control(*end) && !space_size(end) && !strchr("();?", *end))
            end++;
    return (size_t)(end - start);
}

/* Stops at too deep a list, so that such a file is refused before memory is taken for it. */
static size_t count_items(const tw_document *document) {
    size_t count = 0;
    int64_t depth = 0;
    for (size_t at = 0, size = 0;
         depth >= 0 && depth <= TW_PDDL_LIMIT && (size = find_token(document, &at)); at += size) {
        char first = document->text[at];
        depth += (first == '(') - (first == ')');
        count += first != ')';
        if (is_control(first))
            break;
    }
    return count;
}

/* Whether another list in this one would be a mistake. */
static bool is_full(const open_list *open) {
    static const char *const of_many[] = {
        "and",      "or",       "imply",  "forall", "exists",   "when",       "=",
        "<",        "<=",       ">",      ">=",     "+",        "-",          "*",
        "increase", "decrease", "assign", "/",      "scale-up", "scale-down", NULL};
    const tw_pddl_item *last = open->last;
    if (!last || tw_pddl_index_of(tw_pddl_head(open->list), of_many) >= 0)
        return false;
    static const char *const before_a_list[] = {"not", "start", "end", "all", "-", NULL};
    return !last->word || tw_pddl_index_of(last->word, before_a_list) < 0;
}

static const tw_pddl_item *likely_unclosed(const parser *self, uint32_t depth) {
    if (self->unclosed)
        return self->unclosed;
    if (self->overfull)
        return self->overfull;
    return self->outdented ? self->outdented : self->open[depth].list;
}

static void gather_clues(parser *self, const tw_pddl_item *item) {
    const open_list *open = &self->open[self->depth];
    bool is_keyword = item->word && *item->word == ':';
    if (item->line != self->line) {
        self->line = item->line;
        self->indentation = item->column;
        if (self->depth > KEYWORD_DEPTH && !self->outdented && item->column <= open->indentation)
            self->outdented = open->list;
    }
    if (self->depth > KEYWORD_DEPTH && !item->word && !self->overfull && is_full(open))
        self->overfull = open->list;
    if (is_keyword && self->depth > KEYWORD_DEPTH)
        self->unclosed = likely_unclosed(self, self->depth - !open->last);
    else if (is_keyword)
        self->overfull = self->outdented = NULL;
    bool starts_section = self->depth == KEYWORD_DEPTH && !open->last;
    bool is_astray =
        self->depth == 0 || (item->word && self->depth == 1) || (starts_section && !is_keyword);
    if (is_astray && !self->early_closer.line)
        self->early_closer = self->closer;
}

static void close_list(parser *self, const tw_pddl_item *closer) {
    if (!self->depth && self->early_closer.line)
        tw_pddl_fail(self->reader, &self->early_closer, "remove a ')' here, or not far before",
                     "there is a ')' too many: this one ends the section before all of it is read");
    if (!self->depth)
        tw_pddl_fail(self->reader, closer, "remove it", "this ')' closes nothing");
    if (self->depth-- <= KEYWORD_DEPTH)
        self->closer = *closer;
}

static void add_item(parser *self, tw_pddl_item *item) {
    gather_clues(self, item);
    open_list *open = &self->open[self->depth];
    if (open->last)
        open->last->next = item;
    open->last = item;
    open->list->count++;
    if (item->word)
        return;
    if (self->depth == TW_PDDL_LIMIT)
        tw_pddl_fail(self->reader, item, NULL, "lists are nested deeper than the limit of %d",
                     TW_PDDL_LIMIT);
    self->open[++self->depth] = (open_list){item, NULL, self->indentation};
}

static const char *lower_case(tw_arena *arena, const char *text, size_t size) {
    char *word = tw_arena_text(arena, text, size);
    for (char *c = word; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c = (char)(*c - 'A' + 'a');
    return word;
}

static const tw_pddl_item *parse(tw_pddl_reader *reader, const tw_document *document) {
    tw_pddl_item *top = TW_NEW_ARRAY(reader->arena, tw_pddl_item, count_items(document) + 1);
    *top = (tw_pddl_item){.line = 1, .column = 1};
    parser self = {.reader = reader, .open = {{.list = top}}};
    tw_pddl_item *last = top;
    tw_place place = tw_start_of(document);
    for (size_t at = 0, size = 0; (size = find_token(document, &at)); at += size) {
        const char *text = document->text + at;
        place = tw_advance(place, at);
        tw_pddl_item item = {.offset = place.offset, .line = place.line, .column = place.column};
        if (is_control(*text))
            tw_pddl_fail(reader, &item, "save the file as plain text, in UTF-8",
                         "unexpected control character 0x%02X", (unsigned)*text);
        if (*text == ')') {
            close_list(&self, &item);
            continue;
        }
        item.word = *text == '(' ? NULL : lower_case(reader->arena, text, size);
        *++last = item;
        add_item(&self, last);
    }
    if (self.depth)
        tw_pddl_fail(reader, likely_unclosed(&self, self.depth), "add a ')' where this list ends",
                     "a ')' is missing, most likely the one for this '('");
    return top;
}

const tw_pddl_item *tw_pddl_parse(tw_pddl_reader *self, const char *text, size_t size) {
    if (size > TW_MAX_FILE_SIZE)
        tw_pddl_fail(self, &(tw_pddl_item){.line = 1, .column = 1}, NULL,
                     "the text is larger than the limit of 64 MiB");
    return parse(self, &(tw_document){.text = tw_arena_text(self->arena, size ? text : "", size),
                                      .size = size});
}

const tw_pddl_item *tw_pddl_parse_file(tw_pddl_reader *self, const char *path, uint32_t order) {
    tw_document *document = TW_NEW(self->arena, tw_document);
    *document = (tw_document){.name = tw_arena_string(self->arena, path), .order = order};
    bool had_mark = false;
    int error = tw_read_document(self->arena, document);
    error = error ? error : tw_decode_document(self->arena, document, &had_mark);
    if (error) {
        tw_find_unreadable(self->findings, document, error);
        longjmp(self->failure, 1);
    }
    self->origin = tw_start_of(document);
    return parse(self, document);
}
