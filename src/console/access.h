/* Who may have what. A page of another site must get nothing, and so must another user of this
 * machine. */
#ifndef TW_CONSOLE_ACCESS_H
#define TW_CONSOLE_ACCESS_H

#include "console/sockets.h"

enum { TW_TOKEN_LENGTH = 32 };

typedef struct tw_token {
    char text[TW_TOKEN_LENGTH + 1];
} tw_token;

/* False, with errno set, if the system has no randomness to give. */
bool tw_make_token(tw_token *token);

extern const tw_header tw_safety_headers[];

tw_response tw_judge_request(const tw_request *request, const tw_token *token, bool has_place);

#endif
