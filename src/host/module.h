/* Optional modules. Whatever needs a heavy library is a shared object of its own, loaded on demand,
 * so that a program that does not use it starts without it. cmake/modules.cmake builds them. */
#ifndef TW_HOST_MODULE_H
#define TW_HOST_MODULE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tw_module {
    const char *title;        /* "the SQLite module" */
    const char *file;         /* "libtickwood_sqlite.so" */
    const char *symbol;       /* which the module marks TW_API; best a table of functions */
    const char *how_to_build; /* "install SQLite (the package libsqlite3-dev)" */
} tw_module;

bool tw_module_is_built(const tw_module *module);

/* The address of its symbol; or NULL, with the reason in `error`. A module is never unloaded, since
 * libraries leave handlers behind for the process's end. Of the program's functions it can call
 * only those that are marked TW_API. */
void *tw_load_module(const tw_module *module, char *error, size_t error_size);

#endif
