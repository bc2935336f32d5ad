#include "cli/operator.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "host/supervisor.h"
#include "host/waiting.h"

#define ERASE_BELOW "\r\033[J"

enum { LONGEST_LINE = 2048, BACKGROUND_POLL_MS = 200 };

struct terminal_operator {
    bool is_paced;
    int news[2]; /* a pipe from the ticking thread */
    pthread_t thread;
    _Atomic(tw_supervisor *) supervisor; /* NULL unless it listens */
    atomic_bool has_view;

    /* The thread's. */
    char line[LONGEST_LINE];
    size_t size; /* which goes on counting in a line that is too long */
};

bool read_autonomy(const command_line *line, tw_autonomy *level) {
    const char *word = option_value(line, OPTION_AUTONOMY);
    return !word || tw_autonomy_named(word, level) ||
           print_error(NULL, "--autonomy must be off, low, high or full, not '%s'", word);
}

/* Reading its own terminal would stop a process that is in the background. */
static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground >= 0 && foreground != getpgrp();
}

bool operator_is_present(const terminal_operator *self) {
    return self->supervisor && !is_in_background();
}

static void say(const terminal_operator *self, const char *text, size_t size) {
    fprintf(stderr, "%s%.*s", self->has_view ? ERASE_BELOW : "", (int)size, text);
}

static void end_line(terminal_operator *self) {
    char *answer = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&answer, &size));
    if (self->size < sizeof self->line) {
        self->line[self->size] = '\0';
        operator_obey(self->supervisor, self->line, out);
    } else {
        fprintf(out, "tickwood: a command can have at most %d bytes\n", LONGEST_LINE - 1);
    }
    fclose(out);
    say(self, need_memory(answer), size);
    free(answer);
    self->size = 0;
}

static void read_input(terminal_operator *self) {
    char bytes[LONGEST_LINE];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR || is_in_background()))
        return;
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r')
            end_line(self);
        else if (self->size++ < sizeof self->line)
            self->line[self->size - 1] = (char)(bytes[i] ? bytes[i] : '?');
    }
    if (count > 0)
        return;
    if (self->size)
        end_line(self);
    self->supervisor = NULL;
}

/* False once the pipe has been closed. A NUL in it is only there to wake the thread. */
static bool pass_news_on(const terminal_operator *self) {
    char text[PIPE_BUF];
    ssize_t size = read(self->news[0], text, sizeof text);
    for (const char *at = text; at < text + size; at++) {
        size_t length = strnlen(at, (size_t)(text + size - at));
        if (length)
            say(self, at, length);
        at += length;
    }
    return size != 0;
}

static void *serve(void *context) {
    terminal_operator *self = context;
    for (;;) {
        bool is_present = operator_is_present(self);
        struct pollfd watched[] = {{.fd = self->news[0], .events = POLLIN},
                                   {.fd = is_present ? STDIN_FILENO : -1, .events = POLLIN}};
        poll(watched, TW_COUNT(watched), self->supervisor && !is_present ? BACKGROUND_POLL_MS : -1);
        if (watched[0].revents && !pass_news_on(self))
            return NULL;
        if (watched[1].revents && !is_in_background())
            read_input(self);
    }
}

terminal_operator *operator_create(bool is_paced) {
    terminal_operator *self = need_memory(calloc(1, sizeof *self));
    self->is_paced = is_paced;
    if (is_paced &&
        (pipe2(self->news, O_CLOEXEC | O_NONBLOCK) || tw_start_thread(&self->thread, serve, self)))
        need_memory(NULL);
    return self;
}

void operator_destroy(terminal_operator *self) {
    if (self && self->is_paced) {
        close(self->news[1]);
        pthread_join(self->thread, NULL);
        close(self->news[0]);
    }
    free(self);
}

/* What the pipe has no room for is lost, as nobody is reading. */
static bool post(const terminal_operator *self, const char *text, size_t size) {
    return write(self->news[1], text, size) >= 0;
}

void operator_listen(terminal_operator *self, tw_supervisor *supervisor, bool has_view) {
    /* If standard input was closed, its number is now some other file's, made with CLOEXEC. */
    if (fcntl(STDIN_FILENO, F_GETFD) != 0)
        return;
    self->has_view = has_view;
    self->supervisor = supervisor;
    post(self, "", 1);
}

void operator_tell(terminal_operator *self, const char *format, ...) {
    char text[LONGEST_LINE];
    char line[LONGEST_LINE] = "tickwood: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t size = strlen(line);
    tw_copy_printable(line + size, sizeof line - size, text);
    size = strlen(line);
    line[size++] = '\n';
    if (self->is_paced)
        post(self, line, size);
    else
        say(self, line, size);
}

void operator_tell_request(void *context, const tw_operator_request *request, tw_autonomy level) {
    terminal_operator *self = context;
    char need[TW_NEED_SIZE];
    char hint[ADVICE_SIZE] = "";
    if (self->supervisor)
        snprintf(hint, sizeof hint, "; type `approve %" PRIu64 "`, or `help`", request->number);
    operator_tell(self, "request %" PRIu64 ": %s waits, since %s%s", request->number,
                  request->way.path, tw_describe_need(&request->way, level, need), hint);
}
