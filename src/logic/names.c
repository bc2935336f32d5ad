#include "logic/formula.h"
