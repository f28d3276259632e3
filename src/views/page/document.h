// The frame of an HTML page: its style, its data, and the script that draws the data.
#ifndef NESTPROF_VIEWS_PAGE_DOCUMENT_H
#define NESTPROF_VIEWS_PAGE_DOCUMENT_H

#include "views/layout/json.h"

// Write the data's fields between these two.
struct json page_begin(FILE *stream, const char *title);
void page_end(struct json *json, const char *const *warnings, size_t count);

#endif
