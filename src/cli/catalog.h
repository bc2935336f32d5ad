/* The node types that `tickwood nodes` lists besides the registry's own, and their model. */
#ifndef TW_CLI_CATALOG_H
#define TW_CLI_CATALOG_H

#include <stdio.h>

#include <tickwood/provider.h>

/* `type` is NULL where an element with no ports has none, and `fault` then says why. */
typedef void provided_visitor(FILE *out, const char *name, const tw_node_type *type,
                              const char *fault);

typedef enum provider_choice { ALL_PROVIDERS, ROS_PROVIDER, OTHER_PROVIDERS } provider_choice;

/* Visits the providers' names that no added type hides, in alphabetical order. `with_generic` gives
 * a type whose ports depend on its element too, with those that it always has. */
void visit_provided_types(FILE *out, const tw_registry *registry, provider_choice choice,
                          tw_nav2 release, bool with_generic, provided_visitor *visit);

/* A TreeNodesModel of every type that BehaviorTree.CPP, and so Groot, does not know. */
void put_model(FILE *out, const tw_registry *registry, tw_nav2 release);

#endif
