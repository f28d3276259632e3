// The holders of memory, as the page's script takes them.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_MEMORY_H
#define NESTPROF_VIEWS_PAGE_PAGE_MEMORY_H

#include "analysis/diagnose/findings.h"
#include "views/layout/json.h"

// Writes members of the object that is open.
void write_page_memory(struct json *json, const struct findings *findings);

#endif
