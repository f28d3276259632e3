// A --where expression: comparisons joined by `and`, `or`, `not` and brackets.
#ifndef NESTPROF_ANALYSIS_FILTER_WHERE_H
#define NESTPROF_ANALYSIS_FILTER_WHERE_H

#include "analysis/engine/listing.h"

struct where;

// Borrows the listing, whose unit and total give meaning to the numbers.
struct where *where_parse(const char *text, const struct listing *listing, struct error *error);
bool where_holds(struct where *where, const struct row *row);
void where_free(struct where *where); // accepts NULL

#endif
