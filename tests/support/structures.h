/* Object types with fields. Their texts are words, each of which may be left out:
 *
 *     Scan      id=7 frame=map x=1 y=2 ranges=1,2,3      fields: id, frame, at, ranges
 *     Place     x=1 y=2                                  fields: x, y
 *     Ranges    ranges=1,2,3                             items
 *
 * Braces, colons and brackets are passed over, so `{id: 7, ranges: [1, 2]}` is one too. Each object
 * owns memory from the rig's allocator, so that a missing or a second `destroy` fails the test.
 *
 * <Scan in='..' out='..'/>, and Place and Ranges, note their input and write it. <Near> keeps its
 * `in` in a private port `scan`, and tests the script `if`, which also sees the Place `home`. */
#ifndef TESTS_SUPPORT_STRUCTURES_H
#define TESTS_SUPPORT_STRUCTURES_H

#include <tickwood/registry.h>

extern const tw_object_type scan_type;

bool add_structures(tw_registry *registry);

#endif
