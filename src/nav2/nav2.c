#include "nav2/nav2.h"

bool tw_add_nav2_nodes(tw_ros *ros) {
    return ros != NULL;
}
