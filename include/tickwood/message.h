/* ROS 2 messages, whose types are read at run time from .msg, .srv and .action files. Once its
 * folders and definitions are added, any thread may use a tw_interfaces and its types. A message,
 * with all that shares its content, is for one thread at a time. */
#ifndef TICKWOOD_MESSAGE_H
#define TICKWOOD_MESSAGE_H

#include <tickwood/value.h>

/* What a function fills in when it fails, unless it is given NULL. */
typedef struct tw_ros_error {
    char text[400];
} tw_ros_error;

/* Types. */

typedef struct tw_interfaces tw_interfaces;
/* A message, or any part of one: an array, a number, a text. There is one for each name, so types
 * are compared by address. */
typedef struct tw_message_type tw_message_type;

/* A type is looked for in the added folders, then along AMENT_PREFIX_PATH, then among the added
 * definitions, and last among Tickwood's own definitions of the standard types that are the same in
 * every release. Nothing is read until a type is needed. NULL without memory. */
TW_API tw_interfaces *tw_interfaces_create(void);
/* Release its messages first. Takes NULL. */
TW_API void tw_interfaces_destroy(tw_interfaces *interfaces);

/* An install prefix (with share/PACKAGE/msg), a folder of packages, or one package. */
TW_API bool tw_interfaces_add_folder(tw_interfaces *interfaces, const char *folder,
                                     tw_ros_error *error);
/* What the file of "pkg/msg/T", "pkg/srv/T" or "pkg/action/T" would hold. It is copied. */
TW_API bool tw_interfaces_add_definition(tw_interfaces *interfaces, const char *name,
                                         const char *definition);

/* `name` is one of these, or any of them followed by "[]" for a sequence:
 *
 *     pkg/msg/T, pkg/T, or a primitive such as float64 or string
 *     pkg/srv/T_Request, T_Response
 *     pkg/action/T_Goal, T_Result, T_Feedback, T_FeedbackMessage, T_SendGoal_Request,
 *         T_SendGoal_Response, T_GetResult_Request, T_GetResult_Response
 *
 * The error names the type that is missing, or gives a fault's file, line and column. */
TW_API const tw_message_type *tw_find_message_type(tw_interfaces *interfaces, const char *name,
                                                   tw_ros_error *error);

/* In full: "std_msgs/msg/Header", "float64[36]". */
TW_API const char *tw_message_type_name(const tw_message_type *type);
/* The type on a blackboard, where its objects are tw_message. Bounds are no part of it: float64[36]
 * and float64[<=5] both give that of float64[], so an object's own `type` may be any of them. */
TW_API const tw_object_type *tw_message_object_type(const tw_message_type *type);
/* TW_BOOL, TW_INT, TW_REAL or TW_TEXT for a primitive, and TW_OBJECT for anything else. */
TW_API tw_type tw_message_value_type(const tw_message_type *type);
/* The type of an array's items; NULL for any other type. */
TW_API const tw_message_type *tw_message_item_type(const tw_message_type *type);
/* A constant from any section of the type's file, or TW_NONE. */
TW_API tw_value tw_message_constant(const tw_message_type *type, const char *name);

/* A path is fields and indices: "pose.position.x", "poses[0].header", "[-1]" for an array's last
 * item, or "" for the whole. A route is a path that has been looked up; it lasts as long as the
 * type, and finding the same one again takes no more memory. */
typedef struct tw_route tw_route;
TW_API const tw_route *tw_find_route(const tw_message_type *type, const char *path,
                                     tw_ros_error *error);
TW_API const tw_message_type *tw_route_type(const tw_route *route);

/* Messages. */

/* A message, or a part of one, which shares the whole's memory and its count of references. All
 * zeros is no message. Every function takes that, and then gives no message, zero, "" or false. */
typedef struct tw_message {
    const tw_message_type *type;
    void *data;
    struct tw_message_store *store;
} tw_message;

/* These give a reference, to be released; or no message without memory, or for a NULL type. */
TW_API tw_message tw_message_create(const tw_message_type *type); /* with the file's defaults */
TW_API tw_message tw_message_clone(tw_message message);           /* a copy that may be changed */
TW_API tw_message tw_message_retain(tw_message message);
TW_API void tw_message_release(tw_message message);

/* Reading. These take no reference, and give no message where the part does not exist. */
TW_API tw_message tw_message_at(tw_message message, const char *path);
TW_API tw_message tw_message_follow(tw_message message, const tw_route *route);
TW_API size_t tw_message_count(tw_message array);
TW_API tw_message tw_message_item(tw_message array, size_t index);

/* Of a primitive; otherwise TW_NONE. A uint64 past INT64_MAX is a TW_REAL. */
TW_API tw_value tw_message_value(tw_message message);
TW_API int64_t tw_message_int(tw_message message, const char *path); /* also of a bool */
TW_API double tw_message_real(tw_message message, const char *path); /* of any number */
TW_API const char *tw_message_text(tw_message message, const char *path);
/* Of a Time or a Duration, in nanoseconds. */
TW_API int64_t tw_message_time(tw_message message, const char *path);
/* The items of an array of numbers or booleans, packed as C has them; otherwise NULL. */
TW_API void *tw_message_items(tw_message array);
/* The six numbers of a Twist or a TwistStamped, linear first; otherwise NULL. */
TW_API double *tw_message_twist(tw_message message);

/* By content, whatever the bounds; a NaN equals itself. It is immediate for two references to one
 * message. */
TW_API bool tw_message_equal(tw_message a, tw_message b);

/* The message in a value that was read from a port or an entry, or no message. */
TW_API tw_message tw_message_in(tw_value value);

/* Changing. Change only a message that you made, and only until it is stored or retained elsewhere.
 * A part that does not exist, or a value that does not fit, gives false and changes nothing. Lack
 * of memory also spoils the whole, which then cannot be encoded, so a builder need not test each
 * call.
 */

/* A number must be in range, and whole for an integer. A list fills an array, a message is copied,
 * a text for anything but a string is parsed, and a number gives a Time or a Duration its seconds.
 * The whole part is replaced. A Time cannot be negative. */
TW_API bool tw_message_set(tw_message message, const char *path, tw_value value);
TW_API bool tw_message_set_time(tw_message message, const char *path, int64_t nanoseconds);
/* `from` has the part's type, or both are arrays of one type of item. */
TW_API bool tw_message_copy(tw_message message, const char *path, tw_message from);
/* Keeps a sequence's first items, gives new ones their defaults, and returns the sequence. Parts
 * that were taken from its items before are no longer its own. */
TW_API tw_message tw_message_resize(tw_message message, const char *path, size_t count);

/* Sets the fields that the text names. It is YAML as `ros2 topic pub` takes it, a number of seconds
 * for a Time or a Duration, or Nav2's form with semicolons. After a failure, discard the message.
 */
TW_API bool tw_message_parse(tw_message message, const char *text, tw_ros_error *error);
/* As snprintf: one line of YAML, which parses back to an equal message. */
TW_API size_t tw_message_format(tw_message message, char *text, size_t capacity);
/* As much of that as fits, in a time that does not grow with a large array. */
TW_API void tw_message_abridge(tw_message message, char *text, size_t capacity);

/* CDR, with its four opening bytes. */

enum { TW_MAX_MESSAGE_SIZE = 64 << 20 };

/* Writes at most `capacity` bytes and returns how many the whole takes; 0 if it is spoilt. */
TW_API size_t tw_message_encode(tw_message message, void *bytes, size_t capacity);
/* Gives a reference, or no message for bytes that are cut short, break a bound or pass the limit.
 */
TW_API tw_message tw_message_decode(const tw_message_type *type, const void *bytes, size_t size,
                                    tw_ros_error *error);

#endif
