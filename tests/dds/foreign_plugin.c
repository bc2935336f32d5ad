/* What a BehaviorTree.CPP plugin looks like from outside. It ends any process that loads it. */
#include <stdlib.h>

#include <tickwood/base.h>

TW_API void BT_RegisterNodesFromPlugin(void *factory);

void BT_RegisterNodesFromPlugin(void *factory) {
    (void)factory;
}

__attribute__((constructor)) static void end_the_process(void) {
    abort();
}
