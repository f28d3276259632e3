// One condition of a --where expression, such as `total > 2%` or `name ~ '::'`.
#ifndef NESTPROF_ANALYSIS_FILTER_CONDITION_H
#define NESTPROF_ANALYSIS_FILTER_CONDITION_H

#include "analysis/engine/columns.h"
#include "analysis/filter/where_tokens.h"

struct condition {
    const struct row_column *column;
    bool if_less, if_equal, if_greater; // a regex that matches counts as equal
    const struct row_column *other;     // when a column is compared with a column
    double number;
    char *text;
    struct pattern *pattern;
};

// Units and percentages are those of the listing. Free the condition even after a failure.
bool condition_parse(struct condition *condition, struct tokens *tokens,
                     const struct listing *listing, struct error *error);
bool condition_holds(const struct condition *condition, const struct listing *listing,
                     const struct row *row); // false for an unknown value
void condition_free(struct condition *condition);

#endif
