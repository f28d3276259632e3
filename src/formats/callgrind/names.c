#include "formats/callgrind/names.h"

#include <inttypes.h>

struct id_name {
    text_id text;
    bool awaits_name;
};

static text_id stand_in(struct profile *profile, enum name_space space, uint64_t id) {
    static const char *const kinds[NAME_SPACES] = {"function", "file", "object"};
    return profile_take_text(profile, format_text("[%s %" PRIu64 "]", kinds[space], id));
}

text_id callgrind_name(struct callgrind_names *names, enum name_space space, const char *value) {
    const char *next = value = skip_blanks(value);
    uint64_t id;
    if (*next++ != '(' || !is_digit(*next) || !take_integer(&next, &id) || *next != ')')
        return profile_text(names->profile, value);
    next = skip_blanks(next + 1);
    uint32_t index = id_map_intern(&names->index_of[space], id, (uint32_t)names->ids.count);
    if (index == names->ids.count)
        VECTOR_PUSH(names->ids, *next
                                    ? (struct id_name){0}
                                    : (struct id_name){stand_in(names->profile, space, id), true});
    struct id_name *name = &names->ids.items[index];
    if (*next && name->awaits_name) {
        id_map_intern(&names->late, name->text, profile_text(names->profile, next));
        name->awaits_name = false;
    } else if (*next) { // runs that were appended to one file number their names afresh
        name->text = profile_text(names->profile, next);
    }
    return name->text;
}

static bool replace_stand_in(const struct callgrind_names *names, text_id *text) {
    text_id late = id_map_find(&names->late, *text);
    *text = late == NO_ID ? *text : late;
    return late != NO_ID;
}

static void replace_stand_ins(const struct callgrind_names *names) {
    struct profile *profile = names->profile;
    for (size_t i = 0; i < profile->modules.count; i++)
        replace_stand_in(names, &profile->modules.items[i].path);
    for (size_t i = 0; i < profile->frames.count; i++)
        replace_stand_in(names, &profile->frames.items[i].file);
    for (size_t i = 0, count = profile->functions.count; i < count; i++) {
        struct function function = profile->functions.items[i];
        if (!replace_stand_in(names, &function.name))
            continue;
        uint32_t named =
            foreign_function(profile, text_of(profile, function.name), function.module);
        profile->functions.items[i] = profile->functions.items[named];
    }
}

void callgrind_names_finish(struct callgrind_names *names) {
    if (names->late.count)
        replace_stand_ins(names);
    for (size_t i = 0; i < names->ids.count; i++)
        if (names->ids.items[i].awaits_name) {
            profile_warn(names->profile,
                         "The file uses ids that it never names, which are shown like %s.",
                         text_of(names->profile, names->ids.items[i].text));
            break;
        }
    for (size_t i = 0; i < NAME_SPACES; i++)
        id_map_free(&names->index_of[i]);
    id_map_free(&names->late);
    VECTOR_FREE(names->ids);
}
