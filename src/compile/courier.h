/* Compiling on a thread that does not own the providers' connections. */
#ifndef TW_COMPILE_COURIER_H
#define TW_COMPILE_COURIER_H

#include <tickwood/load.h>

/* Does a little work, and returns whether there is more. */
typedef bool tw_chore(void *context);

typedef struct tw_courier {
    /* Has the owning thread call the chore until it is done, and waits for that. False if that
     * thread takes no more. */
    bool (*carry)(void *context, tw_chore *chore, void *chore_context);
    void *context;
} tw_courier;

/* tw_compile, with the checks of provided types left to the courier, unless that is NULL. */
tw_program *tw_compile_with_courier(const tw_source *source, const tw_load_options *options,
                                    const tw_courier *courier);

#endif
