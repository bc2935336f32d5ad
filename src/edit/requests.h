/* The members of a page's command, and the splices that an edit asks for. What is wrong is refused.
 */
#ifndef TW_EDIT_REQUESTS_H
#define TW_EDIT_REQUESTS_H

#include "edit/patch.h"

typedef struct tw_edit_request {
    tw_patch *patch;
    const tw_edit_setup *setup;
    const json_t *json;
    const tw_written *given; /* by the edit before it in a batch */
} tw_edit_request;

const char *tw_text_member(const tw_edit_request *request, const char *name);
const tw_written *tw_element_member(const tw_edit_request *request, const char *name);
/* One that is open for editing, or that parses: an <include> is no way to read other files. */
const tw_sheet *tw_file_member(const tw_edit_request *request);

/* Returns the edit's name for the history. */
const char *tw_plan_edit(const tw_edit_request *request);

#endif
