/* `--set KEY=VALUE`. */
#ifndef TW_CLI_SETTINGS_H
#define TW_CLI_SETTINGS_H

#include <tickwood/value.h>

#include "cli/command.h"

typedef struct setting_list {
    char **keys; /* each is followed, past its NUL, by its value */
    size_t count;
} setting_list;

/* These two return false after a message. */
bool read_settings(setting_list *settings, const word_list *given);
bool write_settings(const setting_list *settings, const tw_program *program, tw_instance *instance,
                    int64_t time);

/* What one of `keys` is set to. The program must have that entry. */
tw_value setting_value(const char *key, const tw_program *program);

void free_settings(setting_list *settings);

#endif
