/* `tickwood explain`: why a recorded tree did what it did. */
#include "observe/explain.h"

#include <string.h>

#include "cli/explain_names.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/recorded.h"

enum { INDENT = 2, DEEPEST_INDENT = 30 };

static const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* The file is named only where it changes. */
static void print_place(FILE *out, const char *place, const char *before) {
    size_t file_size = (size_t)(strrchr(place, ':') + 1 - place);
    if (strncmp(place, before, file_size) != 0)
        fprintf(out, "  (%s)", place);
    else
        fprintf(out, "  (line %s)", place + file_size);
}

static void print_sentences(FILE *out, const json_t *answer) {
    const json_t *sentences = json_object_get(answer, "sentences");
    const char *last_place = "";
    fprintf(out, "%s\n%s", text_in(answer, "summary"), json_array_size(sentences) ? "\n" : "");
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        const json_t *sentence = json_array_get(sentences, i);
        const char *place = text_in(sentence, "place");
        int depth = (int)json_integer_value(json_object_get(sentence, "depth"));
        fprintf(out, "%*s%s", INDENT * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
                text_in(sentence, "text"));
        if (place)
            print_place(out, place, last_place);
        fputc('\n', out);
        last_place = place ? place : last_place;
    }
}

/* The records have no place for what is missing, so that goes to standard error. */
static void print_records(FILE *out, const json_t *answer) {
    const json_t *caveats = json_object_get(answer, "caveats");
    if (!json_array_size(json_object_get(answer, "path")))
        print_warning(NULL, "%s", text_in(answer, "summary"));
    for (size_t i = 0; i < json_array_size(caveats); i++)
        print_warning(NULL, "%s", json_string_value(json_array_get(caveats, i)));
    json_dumpf(json_object_get(answer, "records"), out, JSON_INDENT(INDENT) | JSON_ENSURE_ASCII);
    fputc('\n', out);
}

static bool read_question(const command_line *line, const tw_replay *replay,
                          tw_question *question) {
    const tw_recorded_run *run = tw_replay_run(replay);
    const char *name = option_value(line, OPTION_NODE);
    *question = (tw_question){.node = TW_NO_NODE};
    if (run->first_tick > run->last_tick)
        return print_error(NULL, "run %u has no ticks", run->number);
    if (name && (question->node = find_node(tw_replay_program(replay), name)) == TW_NO_NODE)
        return false;
    return read_count(line, OPTION_TICK, run->first_tick, run->last_tick, &question->tick);
}

/* Without --run, the last that failed is taken, or else the last. */
static bool turn_to_failed_run(recorded_run *run) {
    tw_recording_error error;
    for (size_t i = tw_recording_run_count(run->recording); !run->number && i-- > 0;) {
        const tw_recorded_run *failed = tw_recording_run_at(run->recording, i);
        if (failed->status != TW_FAILURE && failed->status != TW_ERROR)
            continue;
        tw_replay_close(run->replay);
        run->replay = tw_replay_open(run->recording, failed->number, &error);
        return run->replay || print_error(NULL, "%s", error.text);
    }
    return true;
}

static bool print_answer(const command_line *line, const recorded_run *run, tw_question question) {
    json_t *answer = need_memory(tw_answer_question(run->replay, question));
    size_t count = tw_recording_run_count(run->recording);
    bool as_json = option_value(line, OPTION_JSON) != NULL;
    if (count > 1 && !run->number)
        fprintf(as_json ? stderr : output_stream(),
                "This is run %u; --run chooses among the %zu in the recording.\n",
                tw_replay_run(run->replay)->number, count);
    (as_json ? print_records : print_sentences)(output_stream(), answer);
    json_decref(answer);
    return recorded_is_sound(run);
}

static int explain(const command_line *line) {
    recorded_run run;
    tw_question question;
    bool is_sound = recorded_open(&run, line) && turn_to_failed_run(&run) &&
                    read_question(line, run.replay, &question) &&
                    print_answer(line, &run, question);
    recorded_close(&run);
    return is_sound ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const cli_command explain_command = {
    .name = "explain",
    .summary = "say why a recorded tree did what it did",
    .details = "Explains the last failure in the recording FILE, or else its last tick: the path\n"
               "to the node that decided, the values that it read, what was tried before, and\n"
               "who halted whom. With --node, it says why that node ran, or did not.",
    .operand = "FILE",
    .takes =
        {[OPTION_NODE] = true, [OPTION_TICK] = true, [OPTION_RUN] = true, [OPTION_JSON] = true},
    .execute = explain,
};
