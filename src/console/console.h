/* The browser console. It has a thread of its own, and sees only a recording: it never touches the
 * instance, so no browser can delay a tick. docs/console.md describes it. */
#ifndef TW_CONSOLE_CONSOLE_H
#define TW_CONSOLE_CONSOLE_H

#include "host/debugger.h"
#include "observe/recording.h"

typedef struct tw_console tw_console;

/* What they point to must outlive the console. */
typedef struct tw_console_options {
    int port; /* 0 for one that the system picks */
    const char *title;
    const char *path; /* of a recording; NULL for a live console, which is fed */
    /* For a recording it has no instance, and only keeps the breakpoints. */
    tw_debugger *debugger;
} tw_console_options;

tw_console *tw_console_open(const tw_console_options *options, tw_recording_error *error);
/* With its token. */
const char *tw_console_address(const tw_console *console);
/* A recorder's `follow`, whose context is the console. */
void tw_console_feed(void *console, const void *bytes, size_t size);
/* Tells the pages that no tree will be ticked again. */
void tw_console_end_control(tw_console *console);
/* Destroy the recorder first. Takes NULL. */
void tw_console_close(tw_console *console);

#endif
