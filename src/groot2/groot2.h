/* An endpoint for Groot2's monitoring protocol. It has a thread of its own, and sees only a
 * recording, so no client can delay a tick. docs/groot2.md describes it.
 *
 *     groot2.c     the thread and the requests
 *     mirror.c     the newest run's statuses and transitions, from its replay
 *     layout.c     its tree as XML, with model.c; boards.c, its blackboards
 *     hooks.c      hooks, as the debugger's breakpoints and forced results
 *     wire.h       what the module in zeromq/ does */
#ifndef TW_GROOT2_GROOT2_H
#define TW_GROOT2_GROOT2_H

#include <tickwood/recorder.h>

#include "host/debugger.h"

enum { TW_GROOT2_PORT = 1667, TW_GROOT2_MOST_NODES = UINT16_MAX };
#define TW_GROOT2_TOO_LARGE "Groot2's protocol can number at most 65535 nodes"

typedef struct tw_groot2 tw_groot2;

/* It listens on this port and the next; for 0, on two that the system picks. */
tw_groot2 *tw_groot2_open(int port, tw_debugger *debugger, tw_recording_error *error);
int tw_groot2_port(const tw_groot2 *endpoint);
/* For a recorder's `follow`. */
void tw_groot2_feed(tw_groot2 *endpoint, const void *bytes, size_t size);
/* Destroy the recorder first. Takes NULL. */
void tw_groot2_close(tw_groot2 *endpoint);

#endif
