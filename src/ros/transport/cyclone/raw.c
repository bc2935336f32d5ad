/* Cyclone's interface for custom sample types, which changes from one release to the next. */
#include "ros/transport/cyclone/raw.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <dds/ddsi/ddsi_serdata.h>
#include <dds/ddsi/q_radmin.h>

#include "ros/transport/dds_names.h"

enum {
    LARGEST_KEPT = TW_MAX_MESSAGE_SIZE + TW_SERVICE_HEADER,
    VENDOR_OFFSET = 6 /* in a datagram: after "RTPS" and the protocol's version */
};

typedef struct holder {
    struct ddsi_serdata data;
    tw_raw raw;
    unsigned char bytes[];
} holder;

static holder *holder_of(tw_raw *raw) {
    return (holder *)((char *)raw - offsetof(holder, raw));
}

static holder *hold(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind, size_t size) {
    /* Cyclone reads up to the next multiple of four. */
    holder *made = malloc(sizeof *made + size + 3);
    if (!made)
        return NULL;
    ddsi_serdata_init(&made->data, type, kind);
    made->raw = (tw_raw){.bytes = made->bytes, .size = size, .is_from_cyclone = true};
    memset(made->bytes + size, 0, 3);
    return made;
}

/* Fragments come in order, but may overlap. */
static struct ddsi_serdata *from_fragments(const struct ddsi_sertype *type,
                                           enum ddsi_serdata_kind kind,
                                           const struct nn_rdata *fragment, size_t size) {
    size_t kept = size > LARGEST_KEPT ? TW_CDR_OPENING + TW_SERVICE_HEADER : size;
    holder *made = hold(type, kind, kept);
    if (!made)
        return NULL;
    made->raw.size = size;
    made->raw.is_from_cyclone = tw_is_cyclone(NN_RMSG_PAYLOADOFF(fragment->rmsg, VENDOR_OFFSET));
    for (size_t filled = 0; fragment && filled < kept; fragment = fragment->nextfrag) {
        size_t end = fragment->maxp1 < kept ? fragment->maxp1 : kept;
        if (end <= filled)
            continue;
        const unsigned char *part =
            NN_RMSG_PAYLOADOFF(fragment->rmsg, NN_RDATA_PAYLOAD_OFF(fragment));
        memcpy(made->bytes + filled, part + (filled - fragment->min), end - filled);
        filled = end;
    }
    return &made->data;
}

static struct ddsi_serdata *from_parts(const struct ddsi_sertype *type, enum ddsi_serdata_kind kind,
                                       ddsrt_msg_iovlen_t count, const ddsrt_iovec_t *parts,
                                       size_t size) {
    holder *made = hold(type, kind, size);
    size_t filled = 0;
    for (size_t i = 0; made && i < count; i++) {
        size_t length = parts[i].iov_len < size - filled ? parts[i].iov_len : size - filled;
        memcpy(made->bytes + filled, parts[i].iov_base, length);
        filled += length;
    }
    return (struct ddsi_serdata *)made;
}

/* ROS's topics have no keys, so every key is the empty one. */
static struct ddsi_serdata *empty_key(const struct ddsi_sertype *type) {
    static const unsigned char little_endian[TW_CDR_OPENING] = {0, 1, 0, 0};
    holder *made = hold(type, SDK_KEY, sizeof little_endian);
    if (made)
        memcpy(made->bytes, little_endian, sizeof little_endian);
    return (struct ddsi_serdata *)made;
}

static struct ddsi_serdata *from_key_hash(const struct ddsi_sertype *type,
                                          const struct ddsi_keyhash *hash) {
    (void)hash;
    return empty_key(type);
}

static struct ddsi_serdata *key_of(const struct ddsi_serdata *data) {
    struct ddsi_serdata *key = empty_key(data->type);
    if (key)
        key->type = NULL;
    return key;
}

static bool have_same_key(const struct ddsi_serdata *a, const struct ddsi_serdata *b) {
    (void)a, (void)b;
    return true;
}

static void hash_key(const struct ddsi_serdata *data, struct ddsi_keyhash *hash, bool as_md5) {
    (void)data, (void)as_md5;
    memset(hash, 0, sizeof *hash);
}

static uint32_t size_of(const struct ddsi_serdata *data) {
    return (uint32_t)((const holder *)data)->raw.size;
}

static void copy_out(const struct ddsi_serdata *data, size_t offset, size_t size, void *to) {
    memcpy(to, ((const holder *)data)->bytes + offset, size);
}

static struct ddsi_serdata *lend(const struct ddsi_serdata *data, size_t offset, size_t size,
                                 ddsrt_iovec_t *part) {
    *part = (ddsrt_iovec_t){((const holder *)data)->raw.bytes + offset, size};
    return ddsi_serdata_ref(data);
}

static void end_loan(struct ddsi_serdata *data, const ddsrt_iovec_t *part) {
    (void)part;
    ddsi_serdata_unref(data);
}

static void free_data(struct ddsi_serdata *data) {
    free(data);
}

static size_t describe(const struct ddsi_sertype *type, const struct ddsi_serdata *data, char *text,
                       size_t capacity) {
    (void)type;
    return (size_t)snprintf(text, capacity, "%u bytes", size_of(data));
}

/* Cyclone asks for an unpacked sample only to show it to a filter, one at a time on each thread. It
 * is a pointer to the raw one. */
static _Thread_local const tw_raw *shown;

static void make_sample(void **samples, const struct ddsi_sertype *type, void *old,
                        size_t old_count, size_t count) {
    (void)type, (void)old, (void)old_count, (void)count;
    *samples = &shown;
}

static bool to_sample(const struct ddsi_serdata *data, void *sample, void **room, void *end) {
    (void)room, (void)end;
    *(const tw_raw **)sample = &((const holder *)data)->raw;
    return true;
}

static void free_sample(const struct ddsi_sertype *type, void **samples, size_t count,
                        dds_free_op_t what) {
    (void)type, (void)samples, (void)count, (void)what;
}

const tw_raw *tw_filtered_raw(const void *sample) {
    return *(const tw_raw *const *)sample;
}

static void free_type(struct ddsi_sertype *type) {
    ddsi_sertype_fini(type);
    free(type);
}

/* Cyclone has compared their names already. */
static bool are_same_type(const struct ddsi_sertype *a, const struct ddsi_sertype *b) {
    (void)a, (void)b;
    return true;
}

static uint32_t hash_type(const struct ddsi_sertype *type) {
    (void)type;
    return 0;
}

static const struct ddsi_sertype_ops type_operations = {
    .version = ddsi_sertype_v0,
    .free = free_type,
    .realloc_samples = make_sample,
    .free_samples = free_sample,
    .equal = are_same_type,
    .hash = hash_type,
};

static const struct ddsi_serdata_ops data_operations = {
    .eqkey = have_same_key,
    .get_size = size_of,
    .from_ser = from_fragments,
    .from_ser_iov = from_parts,
    .from_keyhash = from_key_hash,
    .to_ser = copy_out,
    .to_ser_ref = lend,
    .to_ser_unref = end_loan,
    .to_sample = to_sample,
    .to_untyped = key_of,
    .free = free_data,
    .print = describe,
    .get_keyhash = hash_key,
};

dds_entity_t tw_raw_topic(dds_entity_t participant, const char *name, const char *type_name,
                          const struct ddsi_sertype **type) {
    struct ddsi_sertype *made = calloc(1, sizeof *made);
    if (!made)
        return DDS_RETCODE_OUT_OF_RESOURCES;
    ddsi_sertype_init_flags(made, type_name, &type_operations, &data_operations,
                            DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
    made->allowed_data_representation = DDS_DATA_REPRESENTATION_FLAG_XCDR1;
    dds_entity_t topic = dds_create_topic_sertype(participant, name, &made, NULL, NULL, NULL);
    if (topic < 0)
        free_type(made);
    else
        *type = made;
    return topic;
}

tw_raw *tw_raw_make(const struct ddsi_sertype *type, size_t size) {
    holder *made = hold(type, SDK_DATA, size);
    return made ? &made->raw : NULL;
}

void tw_raw_release(tw_raw *raw) {
    if (raw)
        ddsi_serdata_unref(&holder_of(raw)->data);
}

dds_return_t tw_raw_write(dds_entity_t writer, tw_raw *raw) {
    return dds_writecdr(writer, ddsi_serdata_ref(&holder_of(raw)->data));
}

tw_raw *tw_raw_take(dds_entity_t reader, dds_sample_info_t *info) {
    struct ddsi_serdata *data = NULL;
    while (dds_takecdr(reader, &data, 1, info, DDS_ANY_STATE) == 1) {
        if (info->valid_data)
            return &((holder *)data)->raw;
        ddsi_serdata_unref(data); /* the news that a writer has gone */
    }
    return NULL;
}
