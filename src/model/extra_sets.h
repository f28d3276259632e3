// How a profile keeps its extra records, for the code that stores, checks and merges them.
#ifndef NESTPROF_MODEL_EXTRA_SETS_H
#define NESTPROF_MODEL_EXTRA_SETS_H

#include "base/buffer.h"
#include "model/extra_kinds.h"

// The records of one kind.
struct extra_set {
    const struct extra_kind *kind;
    bool exists;                   // some rank has any, perhaps in another member's share
    bool dropped;                  // they did not add up, so no later part brings any
    VECTOR(struct buffer) of_rank; // by index; may be shorter than the ranks
    // With `load`, one batch of ranks is in memory at a time. It gives them to extra_set_add.
    bool (*load)(void *source, struct extra_set *set, uint32_t batch, uint64_t place,
                 struct error *error);
    void *source;            // lives as long as the profile
    VECTOR(uint64_t) places; // by batch: for `load` to find it by, plus 1; 0 if it has no records
    uint32_t loaded;         // that batch plus 1, or 0
};

size_t extra_kind_count(void);
struct extra_set *extra_sets_new(void); // one for each kind, in their order
void extra_sets_free(struct extra_set *sets);

void extra_set_add(struct extra_set *set, uint32_t rank, const void *records, size_t count);
void extra_set_clear(struct extra_set *set, uint32_t first_rank, uint32_t end_rank);
void extra_set_place(struct extra_set *set, uint32_t batch, uint64_t place);

// Brings a batch into memory, and checks it. After a failure its ranks have no records.
bool extra_set_load(const struct profile *profile, struct extra_set *set, uint32_t batch,
                    struct error *error);

// The first checks what is in memory, and the second loads every batch in turn.
bool extras_validate(const struct profile *profile, struct error *error);
bool extras_check_stored(const struct profile *profile, struct error *error);

// The new id for each old one of a field's letter.
struct extra_ids {
    const uint32_t *ids; // NULL makes every reference NO_ID
    size_t count;
};

struct extra_translation {
    struct extra_ids threads, frames, sample_nodes, timer_nodes;
    uint32_t old_rank, new_rank; // numbers; other ranks keep theirs
};

void extras_translate(const struct extra_kind *kind, void *records, size_t count,
                      const struct extra_translation *translation);

#endif
