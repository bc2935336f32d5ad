#include "console/access.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

const tw_header tw_safety_headers[] = {
    {"content-security-policy:",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"x-content-type-options:", "nosniff"},
    {"x-frame-options:", "DENY"},
    {"referrer-policy:", "no-referrer"},
    {"cross-origin-opener-policy:", "same-origin"},
    {"cross-origin-resource-policy:", "same-origin"},
    {"cache-control:", "no-store"},
    {0}};

bool tw_make_token(tw_token *token) {
    unsigned char bytes[TW_TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* It takes as long wherever the first difference is. */
static bool is_token(const char *given, const tw_token *token) {
    if (!given || strlen(given) != TW_TOKEN_LENGTH)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < TW_TOKEN_LENGTH; i++)
        difference |= given[i] ^ token->text[i];
    return !difference;
}

static bool is_port_or_nothing(const char *text) {
    return !*text || (text[0] == ':' && text[1] && !text[1 + strspn(text + 1, "0123456789")]);
}

/* Any other name may be a site's own, which it has pointed at this machine. The port is free, since
 * a tunnel has its own. */
static bool is_this_machine(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < TW_COUNT(names); i++) {
        size_t length = strlen(names[i]);
        if (!strncasecmp(host, names[i], length) && is_port_or_nothing(host + length))
            return true;
    }
    return false;
}

/* A browser always names the origin of a page that opens a socket. Other programs need not. */
static bool is_own_origin(const tw_request *request) {
    static const char scheme[] = "http://";
    return !request->origin || (!strncmp(request->origin, scheme, strlen(scheme)) &&
                                !strcasecmp(request->origin + strlen(scheme), request->host));
}

static tw_response say(unsigned status, const char *text) {
    return (tw_response){status,
                         {.content_type = "text/plain; charset=utf-8",
                          .bytes = (const unsigned char *)text,
                          .size = strlen(text)}};
}

static tw_response find_page(const char *path) {
    for (const tw_page *page = tw_pages; page->path; page++)
        if (!strcmp(page->path, path))
            return (tw_response){TW_HTTP_OK, *page};
    return say(TW_HTTP_NOT_FOUND, "There is no such page.\n");
}

/* The files are the same for everyone, and hold no data. The first needs the token only so that a
 * wrong address gets a clear answer. */
tw_response tw_judge_request(const tw_request *request, const tw_token *token, bool has_place) {
    if (!is_this_machine(request->host))
        return say(TW_HTTP_FORBIDDEN, "The console answers only as 127.0.0.1 or localhost.\n");
    if (!is_own_origin(request))
        return say(TW_HTTP_FORBIDDEN, "The console answers only its own page.\n");
    if (!request->path)
        return say(TW_HTTP_FORBIDDEN, "The console answers only GET.\n");
    bool is_front = !strcmp(request->path, "/");
    if ((request->wants_socket || is_front) && !is_token(request->token, token))
        return say(TW_HTTP_FORBIDDEN, "Open the whole address that tickwood printed. Its token is "
                                      "new each time that tickwood starts.\n");
    if (!request->wants_socket)
        return find_page(is_front ? "/index.html" : request->path);
    if (strcmp(request->path, "/socket") != 0)
        return say(TW_HTTP_NOT_FOUND, "There is no such socket.\n");
    return has_place ? say(TW_HTTP_OK, "") : say(TW_HTTP_BUSY, "Too many pages are open.\n");
}
