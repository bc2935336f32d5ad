/* What the plugin has in place of hardware. */
#include <stdio.h>

#include "motor.h"

void set_motor(int percent) {
    printf("motor %d\n", percent);
}
