/* Answers questions on a thread and a recording of its own. One answer may have to play a whole
 * run, and the console's thread must meanwhile send frames and pass a pause on. */
#ifndef TW_CONSOLE_EXPLAINER_H
#define TW_CONSOLE_EXPLAINER_H

#include "observe/explain.h"

typedef struct tw_explainer tw_explainer;

/* It takes the recording over, also when it returns NULL with errno set. */
tw_explainer *tw_explainer_start(tw_recording *recording);
/* From the recorder's thread. */
void tw_explainer_feed(tw_explainer *explainer, const void *bytes, size_t size);
/* Withdraw its inquiries first. Takes NULL. */
void tw_explainer_stop(tw_explainer *explainer);

/* Fill in the first two. It must not move until it is answered or withdrawn. */
typedef struct tw_inquiry {
    uint32_t run;
    tw_question question;
    bool is_answered;
    json_t *answer; /* or NULL, for the reason in `error` */
    tw_recording_error error;
    struct tw_inquiry *next;
} tw_inquiry;

void tw_explainer_ask(tw_explainer *explainer, tw_inquiry *inquiry);
/* After a true, the inquiry and its answer are the caller's. */
bool tw_explainer_has_answered(tw_explainer *explainer, const tw_inquiry *inquiry);
/* Drops any answer, or ends the work on it. It takes an inquiry that was never asked, too. */
void tw_explainer_withdraw(tw_explainer *explainer, tw_inquiry *inquiry);

#endif
