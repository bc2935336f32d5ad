/* Where the host's objects get their memory. */
#ifndef TW_HOST_ALLOCATOR_H
#define TW_HOST_ALLOCATOR_H

#include "compile/outline.h"
#include "compile/registry.h"

static inline const tw_allocator *tw_allocator_of(const tw_program *program) {
    return &program->outline->registry->allocator;
}

#endif
