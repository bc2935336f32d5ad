#include "cli/replace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

static bool report_failure(const new_file *file) {
    return print_error(NULL, "cannot write '%s': %s", file->path, strerror(errno));
}

/* Returns the name of the draft, which the caller frees; or NULL after a message. */
static char *write_draft(const new_file *file) {
    char *path = format_text("%s.%ld.new", file->path, (long)getpid());
    FILE *stream = fopen(path, "wx");
    bool written = stream && fwrite(file->content, 1, file->size, stream) == file->size &&
                   !fflush(stream) && !fsync(fileno(stream));
    if (stream && !fclose(stream) && written)
        return path;
    report_failure(file);
    if (stream)
        unlink(path);
    free(path);
    return NULL;
}

bool replace_files(const new_file *files, size_t count) {
    char **drafts = need_memory(calloc(count, sizeof *drafts));
    bool sound = true;
    for (size_t i = 0; sound && i < count; i++)
        sound = (drafts[i] = write_draft(&files[i])) != NULL;
    for (size_t i = 0; i < count && drafts[i]; i++) {
        sound = sound && (!rename(drafts[i], files[i].path) || report_failure(&files[i]));
        if (!sound)
            unlink(drafts[i]);
        free(drafts[i]);
    }
    free(drafts);
    return sound;
}
