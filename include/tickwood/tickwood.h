/* All of Tickwood's API. Firmware includes node.h, instance.h and inbox.h alone. */
#ifndef TICKWOOD_TICKWOOD_H
#define TICKWOOD_TICKWOOD_H

#include <tickwood/checkpoint.h>
#include <tickwood/coroutine.h>
#include <tickwood/emit.h>
#include <tickwood/evolve.h>
#include <tickwood/executor.h>
#include <tickwood/harness.h>
#include <tickwood/host.h>
#include <tickwood/inbox.h>
#include <tickwood/instance.h>
#include <tickwood/load.h>
#include <tickwood/machine.h>
#include <tickwood/node.h>
#include <tickwood/plugin.h>
#include <tickwood/policy.h>
#include <tickwood/program.h>
#include <tickwood/provider.h>
#include <tickwood/registry.h>
#include <tickwood/structure.h>
#include <tickwood/supervisor.h>
#include <tickwood/swap.h>
#include <tickwood/worker.h>

#endif
