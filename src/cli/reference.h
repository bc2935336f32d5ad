/* The node reference, as Markdown, from the types' descriptors. */
#ifndef TW_CLI_REFERENCE_H
#define TW_CLI_REFERENCE_H

#include <stdio.h>

#include <tickwood/registry.h>

/* The built-in and added types. */
void put_reference(FILE *out, const tw_registry *registry);
/* The providers' types, as further sections of that page. */
void put_ros_reference(FILE *out, const tw_registry *registry, tw_nav2 release);

#endif
