/* What `tickwood learn` reads besides CSV. Each reader is false after an error. */
#ifndef TW_CLI_LEARN_H
#define TW_CLI_LEARN_H

#include <tickwood/message.h>

#include "cli/command.h"
#include "learn/data.h"

/* The target that --actions gives. No key can be spelt so. */
#define ACTION_COLUMN "{action}"

#define ZSTD_MAGIC "\x28\xB5\x2F\xFD"

/* learn_fields.c */

typedef struct field_column {
    tw_column *column;
    const tw_route *route;
} field_column;

/* The columns of one topic, or of one entry that holds messages. */
typedef struct field_columns {
    TW_VECTOR(field_column) list;
    const tw_message_type *type;
    bool has_target;
} field_columns;

/* Each boolean, number and text that the options want, as NAME.FIELD. Arrays and times are left
 * out, but for the items and the fields that an option names. */
field_columns find_field_columns(tw_data *data, const char *name, const tw_message_type *type);
/* With no message, they all become gaps. */
bool set_field_cells(tw_data *data, const field_columns *fields, tw_message message);

/* learn_recording.c */

bool read_recording_rows(tw_data *data, const char *path, const command_line *line,
                         const tw_registry *registry);

/* learn_bag.c. `interfaces` are for the types that the bag does not define. */

bool read_bag_file(tw_data *data, const char *path, tw_interfaces *interfaces);
bool read_bag_folder(tw_data *data, const char *path, tw_interfaces *interfaces);
/* `format` is "MCAP" or "compressed". */
bool refuse_bag(tw_data *data, const char *format);

#endif
