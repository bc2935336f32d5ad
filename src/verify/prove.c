#include "verify/prove.h"
