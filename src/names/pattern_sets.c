#include "names/pattern_sets.h"

// The sets that have a pattern which ends here, without and with a *.
struct pattern_ends {
    uint64_t whole, open;
};

void pattern_sets_add(struct pattern_sets *sets, unsigned set, const char *const *patterns) {
    if (!sets->ends.count)
        VECTOR_PUSH(sets->ends, (struct pattern_ends){0});
    for (; patterns && *patterns; patterns++) {
        const char *next = *patterns;
        uint32_t at = 0;
        for (; *next && *next != '*'; next++) {
            at = id_map_intern(&sets->longer, id_pair(at, (uint8_t)*next),
                               (uint32_t)sets->ends.count);
            if (at == sets->ends.count)
                VECTOR_PUSH(sets->ends, (struct pattern_ends){0});
        }
        *(*next ? &sets->ends.items[at].open : &sets->ends.items[at].whole) |= UINT64_C(1) << set;
    }
}

uint64_t pattern_sets_holding(const struct pattern_sets *sets, const char *name) {
    uint64_t found = 0;
    for (uint32_t at = 0; name && at < sets->ends.count; name++) {
        found |= sets->ends.items[at].open;
        if (!*name || *name == '@' || *name == '.' || *name == '-')
            found |= sets->ends.items[at].whole;
        at = id_map_find(&sets->longer, id_pair(at, (uint8_t)*name));
    }
    return found;
}
