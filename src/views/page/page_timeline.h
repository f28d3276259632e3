// The data of the page's timeline.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_TIMELINE_H
#define NESTPROF_VIEWS_PAGE_PAGE_TIMELINE_H

#include "analysis/engine/query.h"
#include "views/layout/json.h"

// Writes "timeline", if the profile has one.
void write_page_timeline(struct json *json, const struct profile *profile,
                         const struct selection *selection);

#endif
