#include "host/debugger.h"
