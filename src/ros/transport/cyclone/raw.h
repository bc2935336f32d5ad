/* Samples that are plain bytes, whatever their type. */
#ifndef TW_CYCLONE_RAW_H
#define TW_CYCLONE_RAW_H

#include <dds/dds.h>

enum {
    TW_CDR_OPENING = 4,
    /* What rmw_cyclonedds puts after the opening of a request or reply: a client and a number. */
    TW_SERVICE_HEADER = 16
};

typedef struct tw_raw {
    /* Of one that is too large, only the opening and the room of a service's header are kept. */
    unsigned char *bytes;
    size_t size;
    bool is_from_cyclone;
} tw_raw;

/* A topic of raw samples, and the type that its samples are made with. */
dds_entity_t tw_raw_topic(dds_entity_t participant, const char *name, const char *type_name,
                          const struct ddsi_sertype **type);

/* The caller fills in the bytes. NULL without memory. */
tw_raw *tw_raw_make(const struct ddsi_sertype *type, size_t size);
/* Takes NULL. */
void tw_raw_release(tw_raw *raw);

/* The caller keeps its reference, but may no longer change the bytes. */
dds_return_t tw_raw_write(dds_entity_t writer, tw_raw *raw);
/* The oldest, or NULL. */
tw_raw *tw_raw_take(dds_entity_t reader, dds_sample_info_t *info);

/* The sample that a topic's filter is given. */
const tw_raw *tw_filtered_raw(const void *sample);

#endif
