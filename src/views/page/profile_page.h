// One HTML file with every view of a profile that its data supports.
#ifndef NESTPROF_VIEWS_PAGE_PROFILE_PAGE_H
#define NESTPROF_VIEWS_PAGE_PROFILE_PAGE_H

#include "analysis/engine/selection.h"
#include "analysis/listings/lines.h"
#include "model/profile.h"

#include <stdio.h>

struct page_options {
    const char *title;
    const char *command;             // makes the page again, given --rank, --metric and -o; or NULL
    double threshold;                // of trees; NAN to prune only what the page has no room for
    const struct annotation *source; // or NULL
    const char *why_no_source;       // though it was asked for; or NULL
};

bool write_profile_page(FILE *stream, const struct profile *profile,
                        const struct selection *selection, const struct page_options *options,
                        struct error *error);

void profile_page_passes(const struct profile *profile); // as in pack/summarise.h

#endif
