#include "scenario/entries.h"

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

void tw_consider_entries(tw_nearest *nearest, const tw_program *program) {
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        const tw_entry_info *info = tw_entry_at(program, entry);
        if (info->used && info->subtree == TW_NO_NODE)
            tw_consider(nearest, info->name);
    }
}
