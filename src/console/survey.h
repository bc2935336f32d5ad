/* One pass over a whole run, which goes on as it grows. It gives the timeline, and keeps the nodes'
 * letters now and then, since a seek alone cannot know how a node last finished. */
#ifndef TW_CONSOLE_SURVEY_H
#define TW_CONSOLE_SURVEY_H

#include <jansson.h>

#include "console/buckets.h"
#include "console/lens.h"

typedef struct tw_still {
    uint64_t tick; /* just after which it was taken; 0 for none */
    char letters[];
} tw_still;

typedef struct tw_survey {
    tw_lens lens;
    tw_buckets troubles;
    tw_buckets stills;
} tw_survey;

/* The survey must not move. After a failure it is still to be closed. */
bool tw_survey_open(tw_survey *survey, tw_recording *recording, uint32_t run,
                    tw_recording_error *error);
void tw_survey_close(tw_survey *survey);

/* True once it has come to the end of what is there. */
bool tw_survey_advance(tw_survey *survey, tw_slice slice);

/* The last from before this tick, or NULL. */
const tw_still *tw_still_before(const tw_survey *survey, uint64_t tick);

json_t *tw_timeline_message(tw_survey *survey);

#endif
