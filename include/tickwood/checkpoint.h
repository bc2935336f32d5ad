/* Saving a run, and going on with it in another process. Everything here is called by the thread
 * that owns the instance, between ticks. */
#ifndef TICKWOOD_CHECKPOINT_H
#define TICKWOOD_CHECKPOINT_H

#include <tickwood/host.h>

enum { TW_CHECKPOINT_VERSION = 1 };

/* The instance's canonical state: the same bytes for any two instances of a program that will act
 * alike. Values appear by content, timers as the time that remains, and write counts only as
 * whether a node has yet to see a write, with its age where the node minds that. Writes at most
 * `capacity` bytes and returns how many the whole takes; or 0 if an entry holds an object that
 * cannot be encoded. Does not allocate. */
TW_API size_t tw_encode_state(const tw_instance *instance, void *bytes, size_t capacity);

/* What the functions below fill in when they fail. */
typedef struct tw_checkpoint_error {
    char text[400];
} tw_checkpoint_error;

/* False while a tw_saver of any process has the file. Saving to it and resuming from it are then
 * refused. */
TW_API bool tw_checkpoint_is_free(const char *path, tw_checkpoint_error *error);

/* Replaces the file in one step, so that a crash leaves the old checkpoint or the new one. `status`
 * is the last tick's. It waits for the disk; a tw_saver does not. */
TW_API bool tw_save_checkpoint(const tw_instance *instance, tw_status status, const char *path,
                               tw_checkpoint_error *error);

/* Whether the file is a whole checkpoint of this program, and if so the status that it was saved
 * with. It calls no node. */
TW_API bool tw_inspect_checkpoint(const tw_program *program, const char *path, tw_status *status,
                                  tw_checkpoint_error *error);

/* Gives the instance the file's state, with its timers going on from `now`. Then each action that
 * was running is halted with TW_HALT_RESUMED and its saved state, so that it cancels what the dead
 * process began; this blocks until they have stopped, and they start afresh at the next tick.
 * Values that came through an inbox come back stale: see tw_read_stale. The instance keeps its own
 * level of autonomy, and a saved approval or force is dropped. A file that is refused
 * changes nothing. */
TW_API bool tw_resume(tw_instance *instance, const char *path, tw_time now,
                      tw_checkpoint_error *error);

/* Keeps a checkpoint up to date, from a thread of its own so that ticks never wait for the disk. */
typedef struct tw_saver tw_saver;

/* Saves once before it returns, so that a file which cannot be written shows before anything moves.
 */
TW_API tw_saver *tw_saver_create(tw_instance *instance, const char *path,
                                 tw_checkpoint_error *error);

/* Call it after each tick, halt or poll, or leave that to an executor. A change in the tree's
 * progress is written at once, and any other within about a second. False while saving fails; the
 * file then holds the last checkpoint that was whole.
 */
TW_API bool tw_saver_update(tw_saver *saver, tw_status status, tw_checkpoint_error *error);

/* Use this in place of tw_shut_down, whose result it gives in `stopped_cleanly`. It saves the
 * tree's place from before the halt, with what the halted nodes wrote, and then frees the saver. A
 * node whose clean-up ran in that halt will start over. False if that last save failed. */
TW_API bool tw_saver_shut_down(tw_saver *saver, tw_stop_category category, bool *stopped_cleanly,
                               tw_checkpoint_error *error);

#endif
