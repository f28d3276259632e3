// A line of CSV, as a program wrote it or as a spreadsheet saved it again.
#ifndef NESTPROF_FORMATS_CSV_LINE_H
#define NESTPROF_FORMATS_CSV_LINE_H

#include "base/vector.h"

#include <stdbool.h>

struct csv_fields {
    VECTOR(char *) list; // point into the line; without quotes, and without empty ones at the end
};

void csv_split(char *line, char separator, struct csv_fields *fields); // changes the line

enum csv_number {
    CSV_TEXT,
    CSV_NUMBER,
    CSV_AMBIGUOUS, // "1,234" between commas: a thousands separator or a decimal comma
};

enum csv_number csv_number(const char *field, char separator, double *value);

#endif
