// Puts the text of source files beside the cost of their lines.
#ifndef NESTPROF_ANALYSIS_LISTINGS_LINE_TEXT_H
#define NESTPROF_ANALYSIS_LISTINGS_LINE_TEXT_H

#include "analysis/listings/lines.h"
#include "base/source_file.h"

enum {
    USUAL_CONTEXT = 3
};

struct source_options {
    struct source_folders folders;
    uint32_t context; // lines without cost to add before and after each that has some
    // If not 0, keep only functions with some text, at most so many, and say nothing of the rest.
    size_t most_found;
};

// Warns in the annotation's listing of each file that is missing or may have changed.
void annotation_add_text(struct annotation *annotation, const struct profile *profile,
                         const struct source_options *options);

#endif
