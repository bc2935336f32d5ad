#include "learn/data_stream.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

static size_t convert(tw_text_stream *stream, size_t size) {
    char *from = stream->raw;
    char *to = stream->converted;
    size_t room = sizeof stream->converted;
    if (iconv(stream->converter, &from, &size, &to, &room) == (size_t)-1 &&
        (errno != EINVAL || feof(stream->file)))
        stream->fault = "it is not valid UTF-16";
    memmove(stream->raw, from, size);
    stream->unconverted = size;
    return (size_t)(to - stream->converted);
}

static bool starts_with(const tw_text_stream *stream, const char *mark) {
    return strncmp(stream->raw, mark, strlen(mark)) == 0;
}

size_t tw_next_piece(tw_text_stream *stream, const char **piece) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    bool is_first = !stream->total;
    size_t kept = stream->unconverted;
    size_t size = fread(stream->raw + kept, 1, sizeof stream->raw - kept, stream->file);
    stream->total += size;
    if (ferror(stream->file))
        stream->fault = strerror(errno);
    if (stream->total > UINT32_MAX)
        stream->fault = "it passes the limit of 4 GiB";
    if (stream->fault)
        return 0;
    if (is_first && (starts_with(stream, "\xFF\xFE") || starts_with(stream, "\xFE\xFF")))
        stream->converter = iconv_open("UTF-8", "UTF-16");
    size_t skipped = is_first && starts_with(stream, utf8_mark) ? strlen(utf8_mark) : 0;
    *piece = stream->converter ? stream->converted : stream->raw + skipped;
    size = stream->converter ? convert(stream, kept + size) : size - skipped;
    if (memchr(*piece, '\0', size))
        stream->fault = "it is not text in UTF-8, nor in UTF-16 with a byte-order mark";
    return stream->fault ? 0 : size;
}

void tw_close_text_stream(tw_text_stream *stream) {
    if (stream->converter)
        iconv_close(stream->converter);
    fclose(stream->file);
}
