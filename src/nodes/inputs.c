#include "nodes/inputs.h"

TW_DEFINE_REASON(tw_no_reason, "");
TW_DEFINE_REASON(tw_no_value, "no_value");
TW_DEFINE_REASON(tw_not_finite, "not_finite");
TW_DEFINE_REASON(tw_stale, "stale");
TW_DEFINE_REASON(tw_bad_limits, "bad_limits");
