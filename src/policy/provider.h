/* What the command needs of the policy nodes, beside tickwood/policy.h. */
#ifndef TW_POLICY_PROVIDER_H
#define TW_POLICY_PROVIDER_H

#include <tickwood/policy.h>

/* Some builds of ONNX Runtime write a device id as they start, unless the environment forbids it.
 */
void tw_forbid_telemetry(void);

/* Takes `repeatable` back, before the first load. */
void tw_run_policies_in_real_time(const tw_registry *registry);

#endif
