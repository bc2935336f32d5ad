#ifndef TW_HOST_SAVER_H
#define TW_HOST_SAVER_H

#include <tickwood/checkpoint.h>

/* Notes the tree's place for tw_saver_shut_down, ahead of a halt that ends the run. The first note
 * counts, and the next tw_saver_update drops it. */
void tw_saver_note_place(tw_saver *saver);

/* tw_saver_update for the time after that: it keeps the place and the status. */
bool tw_saver_offer(tw_saver *saver, tw_checkpoint_error *error);

/* To the instance of a new version. */
void tw_saver_move(tw_saver *saver, tw_instance *instance);

#endif
