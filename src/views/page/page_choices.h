// The ranks and metrics that a page lets its reader choose. A slice is the functions and trees of
// one such choice. Slices are written by their worth, for as long as the page stays small and
// quick.
#ifndef NESTPROF_VIEWS_PAGE_PAGE_CHOICES_H
#define NESTPROF_VIEWS_PAGE_PAGE_CHOICES_H

#include "analysis/diagnose/findings.h"
#include "views/layout/json.h"

struct offered_rank {
    uint32_t rank;
    const char *role; // such as "late", or NULL
};

// The owner frees `ranks`; the rest is borrowed.
struct page_choices {
    const char *command; // makes this page again, given --rank, --metric and -o; or NULL
    void (*write_slice)(void *context, const struct query *query); // into the open object
    void *context;
    VECTOR(struct offered_rank) ranks; // the worthiest first
};

// Offers the late rank, those that diagnoses name, the least busy and the median.
void offer_notable_ranks(struct page_choices *choices, const struct findings *findings,
                         const struct balance *balance);

// `query` is the page's own.
void write_page_choices(struct json *json, struct page_choices *choices, const struct query *query);

#endif
