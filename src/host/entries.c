#include "host/entries.h"

#include "compile/text.h"
#include "core/scalar.h"

tw_value tw_value_for_entry(const tw_program *program, tw_entry entry, tw_value scalar,
                            const char *spelling) {
    const tw_entry_info *info = tw_entry_at(program, entry);
    if (!tw_is_number(&scalar))
        return scalar;
    bool loses = info->type == TW_ANY && info->read_as_text && !tw_keeps_spelling(scalar, spelling);
    return info->type >= TW_TEXT || loses ? tw_text(spelling) : scalar;
}

const tw_record *tw_record_of_node(const tw_program *program, tw_node_id node) {
    uint32_t low = 1;
    for (uint32_t high = program->record_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(program->records[middle].id <= node ? &low : &high) = middle;
    }
    return &program->records[low];
}
