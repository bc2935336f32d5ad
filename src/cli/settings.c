#include "cli/settings.h"

#include <stdlib.h>
#include <string.h>

#include <tickwood/host.h>

#include "cli/message.h"
#include "cli/text.h"
#include "scenario/entries.h"

bool read_settings(setting_list *settings, const word_list *given) {
    settings->keys = need_memory(calloc(given->count + 1, sizeof *settings->keys));
    for (size_t i = 0; i < given->count; i++) {
        size_t key_size = strcspn(given->words[i], "=");
        if (!key_size || !given->words[i][key_size])
            return print_error(NULL, "--set needs KEY=VALUE, not '%s'", given->words[i]);
        char *key = need_memory(strdup(given->words[i]));
        key[key_size] = '\0';
        settings->keys[settings->count++] = key;
    }
    return true;
}

/* Quotes, as in a script, keep "007" a text. */
tw_value setting_value(const char *key, const tw_program *program) {
    const char *text = key + strlen(key) + 1;
    size_t size = strlen(text);
    if (size >= 2 && (*text == '\'' || *text == '"') && text[size - 1] == *text)
        return tw_text_of_size(text + 1, size - 2);
    return tw_value_for_entry(program, tw_find_entry(program, key), tw_spell(program, text), text);
}

static bool write_setting(const char *key, const tw_program *program, tw_instance *instance,
                          int64_t time) {
    const char *text = key + strlen(key) + 1;
    tw_entry entry = tw_find_entry(program, key);
    if (!tw_entry_at(program, entry)->used) {
        tw_nearest nearest = tw_nearest_to(key);
        tw_consider_entries(&nearest, program);
        print_warning(suggest(&nearest, "").text, "the tree never names '%s'", key);
    }
    tw_value value = setting_value(key, program);
    if (tw_write(instance, entry, value, time))
        return true;
    char fault[1024];
    tw_describe_refusal(instance, value, fault, sizeof fault);
    print_error(NULL, "--set %s=%s: %s", key, text, fault);
    return false;
}

bool write_settings(const setting_list *settings, const tw_program *program, tw_instance *instance,
                    int64_t time) {
    bool sound = true;
    for (size_t i = 0; i < settings->count; i++)
        sound = write_setting(settings->keys[i], program, instance, time) && sound;
    return sound;
}

void free_settings(setting_list *settings) {
    for (size_t i = 0; i < settings->count; i++)
        free(settings->keys[i]);
    free(settings->keys);
}
