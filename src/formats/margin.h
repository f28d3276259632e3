// What stands before each line of a file that has been passed on: indentation, a mail's quotes, the
// time stamp of CI, or a launcher's label for the rank.
#ifndef NESTPROF_FORMATS_MARGIN_H
#define NESTPROF_FORMATS_MARGIN_H

#include "formats/input.h"

// Zero is no margin.
struct margin {
    char sample[256];    // that of one line; others may differ in their numbers and letters
    unsigned rank_field; // which of its numbers is the rank, from 1; or 0
};

// Sets it to what stands before the first landmark, if the lines have one.
void margin_at_landmark(struct margin *margin, const struct line *lines, size_t count,
                        const struct landmark *landmark);

// For want of a landmark: a margin of a well-known form. That could be a line's own text, so most
// lines must have it.
struct margin margin_in_common(const struct line *lines, size_t count);

// Takes the margin off a line that has it, and sets the line's rank.
void margin_strip(const struct margin *margin, struct line *line);

#endif
