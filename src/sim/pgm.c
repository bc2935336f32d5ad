/* Netpbm's grey maps, both the binary P5 and the plain P2. */
#include "sim/reading.h"

#include "compile/text.h"

enum { WHITEST = 65535, NO_NUMBER = -1 };

static const char cut_short[] = "it has fewer pixels than its header says";

typedef struct cursor {
    const char *at;
    const char *end;
} cursor;

static void skip_comment(cursor *text) {
    if (*text->at == '#')
        while (text->at < text->end && *text->at != '\n' && *text->at != '\r')
            text->at++;
}

/* The text ends in a NUL. A number that is too large for any use stops growing. */
static int take_number(cursor *text) {
    for (skip_comment(text); tw_is_space(*text->at); skip_comment(text))
        text->at++;
    if (!tw_is_digit(*text->at))
        return NO_NUMBER;
    int number = 0;
    for (; tw_is_digit(*text->at); text->at++)
        if (number <= TW_MAX_CELLS)
            number = number * 10 + (*text->at - '0');
    return number;
}

static const char *read_plain_pixels(cursor text, tw_image *image, size_t count) {
    for (size_t i = 0; i < count; i++) {
        int shade = take_number(&text);
        if (shade == NO_NUMBER)
            return cut_short;
        image->shades[i] = (uint16_t)(shade < WHITEST ? shade : WHITEST);
    }
    return NULL;
}

static const char *read_binary_pixels(cursor text, tw_image *image, size_t count) {
    size_t depth = image->white > UINT8_MAX ? 2 : 1;
    /* One white space character ends the header. */
    skip_comment(&text);
    if ((size_t)(text.end - text.at) < 1 + count * depth)
        return cut_short;
    const uint8_t *bytes = (const uint8_t *)text.at + 1;
    for (size_t i = 0; i < count; i++)
        image->shades[i] = (uint16_t)(depth == 1 ? bytes[i] : bytes[2 * i] << 8 | bytes[2 * i + 1]);
    return NULL;
}

const char *tw_read_pgm(tw_arena *arena, const tw_document *file, tw_image *image) {
    bool is_plain = !strncmp(file->text, "P2", 2);
    if (!is_plain && strncmp(file->text, "P5", 2) != 0)
        return "it is not a PGM image; convert it to one";
    cursor text = {file->text + 2, file->text + file->size};
    image->width = take_number(&text);
    image->height = take_number(&text);
    int white = take_number(&text);
    if (image->width < 1 || image->height < 1 || white < 1 || white > WHITEST)
        return "its header needs a width, a height and a largest value up to 65535";
    size_t count = (size_t)image->width * (size_t)image->height;
    if (count > TW_MAX_CELLS)
        return "it has more than the limit of 25,000,000 pixels";
    image->white = (unsigned)white;
    image->shades = TW_NEW_ARRAY(arena, uint16_t, count);
    return (is_plain ? read_plain_pixels : read_binary_pixels)(text, image, count);
}
