// The names of a callgrind file: "(7) name" defines an id, and "(7)" uses it.
#ifndef NESTPROF_FORMATS_CALLGRIND_NAMES_H
#define NESTPROF_FORMATS_CALLGRIND_NAMES_H

#include "formats/foreign.h"

enum name_space {
    FUNCTION_NAMES,
    FILE_NAMES,
    OBJECT_NAMES,
    NAME_SPACES
};

// Zero but for the profile is new.
struct callgrind_names {
    struct profile *profile;
    struct id_map index_of[NAME_SPACES]; // by id
    VECTOR(struct id_name) ids;
    struct id_map late; // by stand-in: the name that came after its id was used
};

// An id that has no name yet gets a stand-in, which it keeps until the end of the file.
text_id callgrind_name(struct callgrind_names *names, enum name_space space, const char *value);

// Replaces the stand-ins throughout the profile, warns of those that are left, and frees `names`.
void callgrind_names_finish(struct callgrind_names *names);

#endif
