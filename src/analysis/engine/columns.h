// What can be read from a row. Sorting, --where, text, CSV, JSON and the page all go by these.
#ifndef NESTPROF_ANALYSIS_ENGINE_COLUMNS_H
#define NESTPROF_ANALYSIS_ENGINE_COLUMNS_H

#include "analysis/engine/listing.h"

enum column_type {
    TYPE_VALUE,   // in the unit of the listing's metric
    TYPE_NUMBER,  // in the column's own unit
    TYPE_AMOUNT,  // the same, from the row's amounts
    TYPE_SAMPLES, // a count
    TYPE_SHARE,   // a fraction
    TYPE_TEXT,
};

struct row_column {
    const char *name;  // for --sort and --where, and the key in JSON and CSV
    const char *title; // in a table
    enum column_type type;
    enum unit unit;
    enum meaning meaning; // of an amount
    uint32_t place;       // among a row's amounts, plus 1; 0 to find it by its meaning
    size_t offset;        // in struct row, unless it is an amount or is worked out
    double (*work_out)(const struct listing *listing, const struct row *row);
};

const struct row_column *row_column(const char *name); // one that every listing has, or NULL
// By name or title, the listing's amounts included. On failure the error lists the columns.
const struct row_column *listing_column(const struct listing *listing, const char *name,
                                        struct error *error);
bool column_is_counter(const struct row_column *column); // an amount known only by its name
bool column_is_ratio(const struct row_column *column);   // an amount of listings/ratios.h

enum unit column_unit(const struct listing *listing, const struct row_column *column);
// NAN is unknown. `listing` may be NULL for a column that is not worked out.
double row_number(const struct listing *listing, const struct row *row,
                  const struct row_column *column);
const char *row_text(const struct row *row, const struct row_column *column); // or NULL
double row_amount(const struct row *row, enum meaning meaning);

#endif
