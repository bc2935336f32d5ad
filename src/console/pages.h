/* The files of web/, which embed.cmake builds into the program. */
#ifndef TW_CONSOLE_PAGES_H
#define TW_CONSOLE_PAGES_H

#include <stddef.h>

typedef struct tw_page {
    const char *path; /* "/index.html" */
    const char *content_type;
    const unsigned char *bytes;
    size_t size;
} tw_page;

/* The last has a NULL path. */
extern const tw_page tw_pages[];

#endif
