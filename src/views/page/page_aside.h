// Has a fork write part of a page, while this process writes the rest. The page is the same
// without.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_ASIDE_H
#define NESTPROF_VIEWS_PAGE_PAGE_ASIDE_H

#include "analysis/engine/listing.h"
#include "base/team.h"
#include "views/layout/json.h"

struct page_aside {
    // Adds members to the open object, and warnings to the notes. Any other effect may be lost.
    void (*write)(const void *context, struct json *json, struct listing *notes);
    const void *context;
    struct team *team;
};

// One of the other two must follow. The members go into the document's outermost object.
void page_aside_start(struct page_aside *aside, bool may_fork);
void page_aside_cancel(struct page_aside *aside);
void page_aside_finish(struct page_aside *aside, struct json *json, struct listing *notes);

#endif
