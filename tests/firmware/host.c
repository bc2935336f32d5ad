/* firmware_trials COUNT [FILE]...
 *
 * Runs the trial of each file, and of that many random trees, on the program that the loader makes.
 * It leaves the trees in the working directory, as XML and as C, with trials.c to include them all.
 */
#include <stdlib.h>

#include <tickwood/tickwood.h>

#include "board.h"
#include "firmware/trial.h"
#include "support/random_tree.h"

static const char *const driven_entries[DRIVEN_ENTRY_COUNT] = {
    [N] = "n",     [FLAG] = "flag",   [WORD] = "word",  [GOAL] = "goal",
    [LAG] = "lag", [PLACE] = "place", [HALTS] = "halts"};

void board_print(const char *message) {
    fputs(message, stdout);
}

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "firmware_trials: failed at %s\n", what);
    exit(EXIT_FAILURE);
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "w");
    require(file, path);
    return file;
}

typedef struct name {
    char text[32];
} name;

static name name_of(unsigned number, const char *extension) {
    name made;
    snprintf(made.text, sizeof made.text, "trial%u%s", number, extension);
    return made;
}

static void show_only_errors(void *context, const tw_diagnostic *diagnostic) {
    (void)context;
    if (diagnostic->is_error)
        tw_print_diagnostic(stderr, diagnostic);
}

static void run_and_emit(const tw_registry *registry, const char *path, tw_load_options options,
                         unsigned number) {
    options.report = show_only_errors;
    options.entries = driven_entries;
    options.entry_count = DRIVEN_ENTRY_COUNT;
    tw_source *source = tw_source_create(registry);
    tw_source_add_file(source, path);
    tw_program *program = tw_compile(source, &options);
    require(program, path);
    run_trial(program, number);
    tw_program_destroy(program);

    name prefix = name_of(number, "");
    name header = name_of(number, ".h");
    tw_c_output output = {prefix.text, header.text, create(name_of(number, ".c").text),
                          create(header.text)};
    tw_footprint footprint;
    require(tw_emit_c(source, &options, &output, &footprint), path);
    require(!fclose(output.code) && !fclose(output.header), header.text);
    tw_source_destroy(source);
}

static void try_random_tree(const tw_registry *registry, unsigned number) {
    name path = name_of(number, ".xml");
    text xml = {0};
    tw_load_options options = {0};
    write_random_tree(&(dice){number}, &xml, &options);
    FILE *file = create(path.text);
    fprintf(file, "%s<!-- dialect %d, Nav2 %s -->\n", text_of(&xml), options.dialect,
            tw_nav2_name(options.nav2));
    require(!fclose(file), path.text);
    text_free(&xml);
    run_and_emit(registry, path.text, options, number);
}

static void write_index(unsigned count) {
    FILE *file = create("trials.c");
    for (unsigned i = 0; i < count; i++)
        fprintf(file, "#include \"%s\"\n", name_of(i, ".c").text);
    fputs("const tw_program *const trial_programs[] = {\n", file);
    for (unsigned i = 0; i < count; i++)
        fprintf(file, "    &%s,\n", name_of(i, "_program").text);
    fputs("    NULL,\n};\n", file);
    require(!fclose(file), "trials.c");
}

int main(int argc, char **argv) {
    tw_registry *registry = tw_registry_create(NULL);
    require(argc > 1 && add_trial_leaves(registry), "the start");
    unsigned files = (unsigned)argc - 2;
    unsigned count = files + (unsigned)strtoul(argv[1], NULL, 10);
    for (unsigned i = 0; i < files; i++)
        run_and_emit(registry, argv[2 + i], (tw_load_options){0}, i);
    for (unsigned i = files; i < count; i++)
        try_random_tree(registry, i);
    write_index(count);
    tw_registry_destroy(registry);
    return EXIT_SUCCESS;
}
