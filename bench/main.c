/* Times Tickwood through its public API; see README.md beside this file. */
#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "export.h"
#include "report.h"

enum { MAX_TICKS = 1000000000 };

static const char usage[] =
    "usage: tickwood-bench [--json] [--ticks N] [--only NAME | TREE...]\n"
    "       tickwood-bench --record FILE [--json] [--ticks N] --only NAME\n"
    "       tickwood-bench --write DIR [--ticks N] [--only NAME]\n"
    "\n"
    "  --json       print the figures as JSON\n"
    "  --ticks N    take one sample of N ticks, not the median of five\n"
    "  --only NAME  take one workload\n"
    "  --record FILE  record the ticks to this new file\n"
    "  --write DIR  write each tree and its scenario there, and time nothing\n";

typedef struct settings {
    bool json;
    long ticks;
    const char *only;
    const char *folder;
    const char *recording;
} settings;

static long parse_ticks(const char *text) {
    char *end = NULL;
    long ticks = strtol(text, &end, 10);
    if (*end || ticks < 1 || ticks > MAX_TICKS)
        errx(2, "--ticks takes a number from 1 to %d", MAX_TICKS);
    return ticks;
}

static settings parse_options(int argc, char **argv) {
    static const struct option options[] = {{"json", no_argument, NULL, 'j'},
                                            {"ticks", required_argument, NULL, 't'},
                                            {"only", required_argument, NULL, 'o'},
                                            {"write", required_argument, NULL, 'w'},
                                            {"record", required_argument, NULL, 'r'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    settings chosen = {0};
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            chosen.json = true;
            break;
        case 't':
            chosen.ticks = parse_ticks(optarg);
            break;
        case 'o':
            chosen.only = optarg;
            break;
        case 'w':
            chosen.folder = optarg;
            break;
        case 'r':
            chosen.recording = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(0);
        default:
            fputs(usage, stderr);
            exit(2);
        }
    }
    if (optind < argc && (chosen.only || chosen.folder))
        errx(2, "--only and --write are for the generated trees, not for files");
    if (chosen.recording && !chosen.only)
        errx(2, "--record needs --only");
    return chosen;
}

static const workload *find_workload(const char *name) {
    for (size_t i = 0; i < workload_count; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    errx(2, "there is no workload named %s", name);
}

static void run(const workload *work, const settings *chosen, report *out) {
    subject tree;
    open_subject(&tree, work);
    if (chosen->folder) {
        export_workload(&tree, chosen->folder, chosen->ticks);
    } else {
        figures found = measure(&tree, chosen->ticks, chosen->recording);
        add_to_report(out, work, &found);
    }
    close_subject(&tree);
}

int main(int argc, char **argv) {
    settings chosen = parse_options(argc, argv);
    report out = begin_report(chosen.json);
    if (optind < argc) {
        for (int i = optind; i < argc; i++) {
            workload work = workload_of_file(argv[i]);
            run(&work, &chosen, &out);
        }
    } else if (chosen.only) {
        run(find_workload(chosen.only), &chosen, &out);
    } else {
        for (size_t i = 0; i < workload_count; i++)
            run(&workloads[i], &chosen, &out);
    }
    end_report(&out);
    return 0;
}
