#include "scenario/entries.h"

#include "core/scalar.h"

tw_value tw_value_for_entry(const tw_program *program, tw_entry entry, tw_value scalar,
                            const char *spelling) {
    bool made_from_text = tw_entry_at(program, entry)->type >= TW_TEXT;
    return made_from_text && tw_is_number(&scalar) ? tw_text(spelling) : scalar;
}

void tw_consider_entries(tw_nearest *nearest, const tw_program *program) {
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        const tw_entry_info *info = tw_entry_at(program, entry);
        if (info->used && info->subtree == TW_NO_NODE)
            tw_consider(nearest, info->name);
    }
}
