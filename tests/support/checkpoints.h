/* The checkpoint of the rig's tree. */
#ifndef TESTS_SUPPORT_CHECKPOINTS_H
#define TESTS_SUPPORT_CHECKPOINTS_H

#include <stddef.h>

#define CHECKPOINT "run.checkpoint"
enum { LARGEST_CHECKPOINT = 1 << 16 };

typedef struct bytes {
    unsigned char data[LARGEST_CHECKPOINT];
    size_t size;
} bytes;

void read_checkpoint(bytes *into);
/* Loads the tree anew and resumes it, which must make these calls. */
void resume_in(const char *tree, const char *calls);
void expect_refusal(const char *reason);

#endif
