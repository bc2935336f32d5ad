/* Running lbt. Its input and output are files in memory, so neither side can block the other. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "verify/checker/automaton.h"
#include "verify/checker/pairs.h"

enum { POLL_MS = 5, LONGEST_OUTPUT = 64 << 20 };

/* lbt 1.2.2 numbers the different subformulas, and walks sets of them with a shift of an int. With
 * more than these it skips some and makes others up: it crashes, or prints a wrong automaton. */
enum { MOST_SUBFORMULAS = 31 };

typedef enum outcome { TRANSLATED, NOT_STARTED, CRASHED, TOO_SLOW } outcome;

/* Returns 0 or an errno. */
static int start(pid_t *child, int input, int output, int errors) {
    static char name[] = "lbt";
    char *arguments[] = {name, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    int error = posix_spawnp(child, name, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The pipe of its standard error closes when it ends. */
static bool ends_in_time(tw_workspace *work, int errors) {
    struct pollfd watched = {.fd = errors, .events = POLLIN};
    char ignored[256];
    while (poll(&watched, 1, POLL_MS) <= 0 || read(errors, ignored, sizeof ignored) != 0)
        if (!tw_check_may_go_on(work))
            return false;
    return true;
}

static outcome wait_for(tw_workspace *work, pid_t child, int errors) {
    bool in_time = ends_in_time(work, errors);
    if (!in_time)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!in_time)
        return TOO_SLOW;
    return status ? CRASHED : TRANSLATED;
}

static outcome translate(tw_workspace *work, const char *shape, int output, int *error) {
    int input = memfd_create("formula", MFD_CLOEXEC);
    int errors[2] = {-1, -1};
    pid_t child = 0;
    bool is_ready = output >= 0 && input >= 0 && pwrite(input, shape, strlen(shape), 0) >= 0 &&
                    pipe2(errors, O_CLOEXEC) == 0;
    *error = is_ready ? start(&child, input, output, errors[1]) : errno;
    close(input);
    close(errors[1]);
    outcome result = is_ready && !*error ? wait_for(work, child, errors[0]) : NOT_STARTED;
    close(errors[0]);
    return result;
}

static const char *read_all(tw_workspace *work, int file) {
    off_t size = lseek(file, 0, SEEK_END);
    if (size < 0 || size > LONGEST_OUTPUT)
        return NULL;
    char *text = TW_BORROW(work, char, (size_t)size + 1);
    return pread(file, text, (size_t)size, 0) == size ? text : NULL;
}

static uint32_t number_subformula(tw_pair_table *known, const char **at) {
    uint32_t sign = (unsigned char)**at;
    uint32_t left = sign == 'p' ? (uint32_t)strtoul(*at + 1, NULL, 10) : 0;
    *at = strchr(*at, ' ') + 1;
    if (sign != 'p')
        left = number_subformula(known, at);
    uint32_t right = strchr("&|UV", (int)sign) ? number_subformula(known, at) : 0;
    return tw_number_pair(known, left << CHAR_BIT | sign, right);
}

static uint32_t count_subformulas(tw_workspace *work, const char *shape) {
    tw_pair_table known = tw_new_pair_table(work, 0);
    return number_subformula(&known, &shape);
}

const char *tw_run_lbt(tw_workspace *work, const char *shape) {
    if (count_subformulas(work, shape) > MOST_SUBFORMULAS)
        tw_abandon_check(work, TW_TOO_LARGE_TO_TRANSLATE);
    int output = memfd_create("automaton", MFD_CLOEXEC);
    int error = 0;
    outcome result = translate(work, shape, output, &error);
    const char *text = result == TRANSLATED ? read_all(work, output) : NULL;
    close(output);
    if (result == TOO_SLOW)
        tw_abandon_check(work, "the budget ran out while lbt was translating the formula; write it "
                               "as several, with fewer temporal operators in each");
    if (result == NOT_STARTED && error == ENOENT)
        tw_abandon_check(work, "LTL needs the program lbt, which is not on the PATH; install it "
                               "with `sudo apt install lbt`");
    if (result == NOT_STARTED)
        tw_abandon_check(work,
                         tw_arena_format(work->lasting, "cannot start lbt: %s", strerror(error)));
    return text;
}
