/* What trees have changed in an embedded store since its files were read, for checkpoints. */
#ifndef TW_KNOWLEDGE_JOURNAL_H
#define TW_KNOWLEDGE_JOURNAL_H

#include <tickwood/program.h>

#include "knowledge/backend.h"

typedef struct tw_journal tw_journal;

/* NULL without memory. */
tw_journal *tw_create_journal(void);
/* Takes NULL. */
void tw_destroy_journal(tw_journal *journal);
/* Has the store note this update in the journal, if it changes anything. */
void tw_keep_journal(tw_journal *journal, tw_errand *errand);

/* A provider's `save` and `restore`. */
size_t tw_save_journals(void *context, const tw_program *program, void *bytes, size_t capacity);
const char *tw_restore_journals(void *context, const tw_program *program, const void *bytes,
                                size_t size, bool applies);

#endif
