// The columns that --where and --sort can name.
#ifndef NESTPROF_ANALYSIS_FILTER_COLUMNS_H
#define NESTPROF_ANALYSIS_FILTER_COLUMNS_H

#include "analysis/engine/listing.h"

enum column_type {
    TYPE_VALUE,   // in the metric's unit
    TYPE_PERCENT, // a value, as a percentage of the total
    TYPE_SAMPLES,
    TYPE_COUNT,
    TYPE_TEXT,
};

struct row_column {
    const char *name;
    enum column_type type;
    size_t offset; // in struct row
};

// On failure the error lists the columns.
const struct row_column *row_column_named(const char *name, struct error *error);

double row_number(const struct listing *listing, const struct row *row,
                  const struct row_column *column);
const char *row_text(const struct row *row, const struct row_column *column); // "" for none

#endif
