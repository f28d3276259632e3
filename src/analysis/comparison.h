// One comparison of a --where expression, such as `total > 2%` or `name ~ '::'`.
#ifndef NESTPROF_ANALYSIS_COMPARISON_H
#define NESTPROF_ANALYSIS_COMPARISON_H

#include "analysis/columns.h"
#include "analysis/where_tokens.h"

struct comparison {
    const struct row_column *column;
    bool if_less, if_equal, if_greater; // a regex that matches counts as equal
    const struct row_column *other;     // when a column is compared with a column
    double number;
    char *text;
    struct pattern *pattern;
};

// Units and percentages are those of the listing. Free the comparison even after a failure.
bool comparison_parse(struct comparison *comparison, struct tokens *tokens,
                      const struct listing *listing, struct error *error);
bool comparison_holds(const struct comparison *comparison, const struct listing *listing,
                      const struct row *row); // false for an unknown value
void comparison_free(struct comparison *comparison);

#endif
