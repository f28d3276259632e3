// The frame of an HTML page: its style, its data, and the script that draws the data.
#ifndef NESTPROF_VIEWS_PAGE_DOCUMENT_H
#define NESTPROF_VIEWS_PAGE_DOCUMENT_H

#include "analysis/engine/listing.h"
#include "views/layout/json.h"

struct document {
    struct json json;
    struct dictionary names; // that the script may have to shorten
};

// Write the data's fields between these two. The listing gives the warnings.
struct document document_begin(FILE *stream, const char *title);
void document_end(struct document *document, const struct listing *listing);

void document_add_names(struct document *document, const struct listing *listing);

#endif
