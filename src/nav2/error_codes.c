/* The conditions that look at an action's error code. One that was never written is 0. */
#include "nav2/family.h"

enum { ERROR_CODE, CODES_TO_CHECK };

#define ERROR_CODE_PORT INPUT("error_code", "uint16", NULL, "An action's `error_code_id`.")

static const tw_row_port present_ports[] = {
    ERROR_CODE_PORT,
    INPUT("error_codes_to_check", "int32[]", NULL, "The codes, as `104;105`."),
};

static const tw_row_port recovery_ports[] = {
    ERROR_CODE_PORT,
    INPUT("error_codes_to_check", NULL, NULL, "Has no effect, as in Nav2."),
};

static tw_status is_among(tw_node *node, const int32_t *codes, size_t count) {
    int64_t code = 0;
    tw_get_int(node, ERROR_CODE, &code);
    for (size_t i = 0; i < count; i++)
        if (codes[i] == code)
            return TW_SUCCESS;
    return TW_FAILURE;
}

static tw_status is_present(tw_node *node) {
    tw_message codes = tw_get_message(node, CODES_TO_CHECK);
    return is_among(node, tw_message_items(codes), tw_message_count(codes));
}

/* The numbers are the same in every release that has them. */

static tw_status would_help_controller(tw_node *node) {
    /* UNKNOWN, PATIENCE_EXCEEDED, FAILED_TO_MAKE_PROGRESS and NO_VALID_CONTROL */
    static const int32_t codes[] = {100, 104, 105, 106};
    return is_among(node, codes, TW_COUNT(codes));
}

static tw_status would_help_planner(tw_node *node) {
    /* UNKNOWN, TIMEOUT and NO_VALID_PATH, to a pose and through poses */
    static const int32_t codes[] = {200, 207, 208, 300, 307, 308};
    return is_among(node, codes, TW_COUNT(codes));
}

static tw_status would_help_route(tw_node *node) {
    /* UNKNOWN, TIMEOUT and NO_VALID_ROUTE */
    static const int32_t codes[] = {400, 404, 405};
    return is_among(node, codes, TW_COUNT(codes));
}

static tw_status would_help_smoother(tw_node *node) {
    /* UNKNOWN, TIMEOUT, SMOOTHED_PATH_IN_COLLISION and FAILED_TO_SMOOTH_PATH */
    static const int32_t codes[] = {500, 502, 503, 504};
    return is_among(node, codes, TW_COUNT(codes));
}

#define WOULD_HELP(server, function, in_releases)                                           \
    {                                                                                       \
        .name = "WouldA" server "RecoveryHelp", COMPUTES(TW_CONDITION, function),           \
        PORTS(recovery_ports), .releases = (in_releases),                                   \
        .description = "Whether the code is one of that server's that a recovery may cure." \
    }

static const tw_row rows[] = {
    {.name = "AreErrorCodesPresent",
     COMPUTES(TW_CONDITION, is_present),
     PORTS(present_ports),
     .releases = SINCE_JAZZY,
     .description = "Whether the code is among the given ones."},
    WOULD_HELP("Controller", would_help_controller, SINCE_JAZZY),
    WOULD_HELP("Planner", would_help_planner, SINCE_JAZZY),
    WOULD_HELP("Smoother", would_help_smoother, SINCE_JAZZY),
    WOULD_HELP("Route", would_help_route, TW_LYRICAL),
};

const tw_nav2_family tw_nav2_error_codes = {rows, TW_COUNT(rows)};
