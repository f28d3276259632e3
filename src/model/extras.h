// Records of a rank that are no cells of a table, such as the bins of its timeline. They pass
// through the validator, merging, a team and the .nprof file by their description alone, and those
// of a large run stay out of memory until they are wanted.
#ifndef NESTPROF_MODEL_EXTRAS_H
#define NESTPROF_MODEL_EXTRAS_H

#include "model/profile.h"

// A letter for each member of a record's struct, in order. All but the first are a uint32_t or an
// enum, and the references among them may be NO_ID. Text goes as the name of a frame.
enum extra_field {
    EXTRA_NUMBER = 'n', // a double, or NAN; whole numbers take the least room
    EXTRA_INTEGER = 'i',
    EXTRA_RANK = 'r',   // a rank's number, which the profile may lack
    EXTRA_THREAD = 'h', // an index into the threads
    EXTRA_FRAME = 'f',
    EXTRA_SAMPLE_NODE = 'S', // of extras_sample_table
    EXTRA_TIMER_NODE = 'T',  // of extras_timer_table
};

// Define one beside its struct, and list it in extra_kinds.c. Files know it by its type alone,
// so the fields of a released kind never change.
struct extra_kind {
    const char *type; // of its sections: four capitals
    const char *fields;
    size_t size; // of the struct
    // Whether a sum of runs keeps the records of each, one after the other. If not, it has none.
    bool adds_up;
    // What is wrong with a rank's records, as a literal, or NULL. References and the magnitude of
    // numbers have been checked already. May itself be NULL.
    const char *(*problem)(const void *records, size_t count);
};

// Adds copies of records to those of a rank, which is an index into the ranks. Whoever reads a run
// directory calls it while that rank is read, with ids of the part's profile and tables.
void extras_add(struct profile *profile, const struct extra_kind *kind, uint32_t rank,
                const void *records, size_t count);

// A rank's records in the order of their adding; NULL and 0 if it has none. They last until the
// next call for that kind. It is quickest to go through the ranks in order. As with cells, a member
// of a team has only its own share, so whatever packing asks of all ranks must be a rank pass.
const void *extras_of(const struct profile *profile, const struct extra_kind *kind, uint32_t rank,
                      size_t *count);

// Whether any rank has such records. It loads none, and all members of a team agree.
bool extras_exist(const struct profile *profile, const struct extra_kind *kind);

// The tables that nodes refer to, or NULL, when every such reference is NO_ID.
const struct table *extras_sample_table(const struct profile *profile);
const struct table *extras_timer_table(const struct profile *profile);

#endif
