#include "observe/recording.h"
