// Several profiles that are to be compared, and what they have in common.
#ifndef NESTPROF_ANALYSIS_COMPARE_RUNS_H
#define NESTPROF_ANALYSIS_COMPARE_RUNS_H

#include "analysis/engine/listing.h"

struct run {
    struct profile *profile;
    const char *name;
};

// Fills `metrics`, one for each run: the one wanted (or NULL), else the first that all have, else
// each one's own kind of sampled time. Fails with the reason if there is none, or units differ.
bool find_common_metric(const struct run *runs, size_t count, const char *wanted,
                        const char **metrics, struct error *error);

// Rows of several runs, matched by name and by parent. Zero, with `width` set, is empty.
struct alignment {
    size_t width; // values for each entry
    VECTOR(struct aligned {
        struct label label; // its name and kind alone
        uint32_t parent;
    })
    entries;
    VECTOR(double) values;
    struct dictionary names;
    struct id_map entry_of;
};

// Names lose their argument lists, which only some formats have, unless `full_names`.
uint32_t alignment_entry(struct alignment *alignment, uint32_t parent, const struct label *label,
                         bool full_names);
void alignment_free(struct alignment *alignment);

static inline double *alignment_values(const struct alignment *alignment, uint32_t entry) {
    return alignment->values.items + entry * alignment->width;
}

#endif
