/* A text file of any size as pieces of UTF-8, without its byte-order mark. */
#ifndef TW_LEARN_DATA_STREAM_H
#define TW_LEARN_DATA_STREAM_H

#include <iconv.h>
#include <stdint.h>
#include <stdio.h>

enum { TW_PIECE_SIZE = 1 << 19 };

/* Start one as zeros, with its file. */
typedef struct tw_text_stream {
    FILE *file;
    iconv_t converter; /* NULL for UTF-8 */
    uint64_t total;
    size_t unconverted;
    const char *fault; /* why it ended early */
    char raw[TW_PIECE_SIZE];
    char converted[2 * TW_PIECE_SIZE];
} tw_text_stream;

/* The piece lasts until the next call. Its size is 0 at the end. */
size_t tw_next_piece(tw_text_stream *stream, const char **piece);
void tw_close_text_stream(tw_text_stream *stream);

#endif
