// The prefixes that launchers put before each line of a rank's output.
#ifndef NESTPROF_FORMATS_RANK_PREFIX_H
#define NESTPROF_FORMATS_RANK_PREFIX_H

#include "formats/input.h"

enum rank_prefix {
    PREFIX_NONE,
    PREFIX_OPEN_MPI, // "[1,0]<stdout>:", or from version 5 "[job@1,0]<stdout>: "
    PREFIX_SLURM,    // " 0: "
    PREFIX_HYDRA,    // "[0] "
};

// The short forms could be a line's own text, so most lines must have them.
enum rank_prefix rank_prefix_of(const struct line *lines, size_t count);

// Takes the prefix off a line that has it, and sets the line's rank.
void rank_prefix_strip(enum rank_prefix prefix, struct line *line);

#endif
