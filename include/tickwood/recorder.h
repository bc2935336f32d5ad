/* Recording runs, so that they can be replayed and explained without the robot or its plugins.
 *
 * The ticking thread only writes to a ring, and a thread of the recorder's own empties it. If that
 * falls behind, or the disk is full, the recording gets a marked gap and goes on from a checkpoint.
 * Everything here is called by the thread that owns the instance, between ticks. */
#ifndef TICKWOOD_RECORDER_H
#define TICKWOOD_RECORDER_H

#include <tickwood/host.h>

enum { TW_RECORDING_VERSION = 1 };

typedef struct tw_recorder tw_recorder;

/* What the functions below fill in when they fail. */
typedef struct tw_recording_error {
    char text[400];
} tw_recording_error;

/* A zero or a NULL asks for the default. */
typedef struct tw_recorder_options {
    const char *path;  /* NULL where only `follow` wants the recording */
    bool overwrites;   /* otherwise a file that exists is refused */
    uint64_t size_cap; /* in bytes; past it the oldest part is dropped */
    bool node_times;   /* how long each call of a node takes */
    /* The tick waits for the writer rather than leave a gap. It is for runs on virtual time. */
    bool waits;
    size_t ring_size;
    int64_t poll_period; /* how often the ring is emptied; 10 ms, which the times here assume */

    /* These two are called on the recorder's thread. */
    void *context;
    /* Gets the recording's bytes in order, in whole blocks, within about 20 ms of their ticks. */
    void (*follow)(void *context, const void *bytes, size_t size);
    /* When writing begins to fail. By default it is printed to standard error. */
    void (*on_error)(void *context, const tw_recording_error *error);
} tw_recorder_options;

TW_API tw_recorder *tw_recorder_create(const tw_recorder_options *options,
                                       tw_recording_error *error);
/* Writes what is left. False if anything was lost. Takes NULL. */
TW_API bool tw_recorder_destroy(tw_recorder *recorder, tw_recording_error *error);

/* Begins a run, from the instance's present state: its ticks, halts and polls, and the writes
 * between them, are recorded until it is detached or destroyed. A recorder has one instance at a
 * time. */
TW_API bool tw_recorder_attach(tw_recorder *recorder, tw_instance *instance,
                               tw_recording_error *error);
TW_API void tw_recorder_detach(tw_recorder *recorder);

/* Keeps the host's own data beside the ticks, such as a simulator's scene. A channel's latest note
 * is known at every later tick, also after a seek, a gap or the size cap, and in later runs. */
TW_API void tw_recorder_note(tw_recorder *recorder, const char *channel, const void *bytes,
                             size_t size);

#endif
