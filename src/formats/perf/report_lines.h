// The heading and the rows of a table of `perf report --stdio`.
#ifndef NESTPROF_FORMATS_PERF_REPORT_LINES_H
#define NESTPROF_FORMATS_PERF_REPORT_LINES_H

#include "base/buffer.h"

#include <stdbool.h>

enum {
    MOST_REPORT_COLUMNS = 64,
    MOST_GROUPED = 32, // events side by side in a column
};

enum report_column {
    REPORT_SELF,     // percent
    REPORT_CHILDREN, // percent
    REPORT_SAMPLES,
    REPORT_PERIOD,
    REPORT_OTHER_SHARE,
    REPORT_SYMBOL, // this and those below are the keys of --sort
    REPORT_OBJECT,
    REPORT_TASK, // a key of which a sample has one value, however deep its stack
    REPORT_OTHER_KEY,
};

struct report_heading {
    enum report_column columns[MOST_REPORT_COLUMNS];
    size_t count;
    bool has[REPORT_OTHER_KEY + 1];
    char separator; // of -t, or NUL
};

bool parse_report_heading(const char *text, struct report_heading *heading);

struct report_row {
    double figures[REPORT_SYMBOL][MOST_GROUPED]; // by column and event; set if the heading has it
    const char *symbol, *object;                 // point into the line; NULL when absent
    struct buffer keys;                          // all of them; the caller frees it
};

// Cuts the text into the row's parts.
bool parse_report_row(char *text, const struct report_heading *heading, size_t events,
                      struct report_row *row);

// What follows the mark, such as "[.] ", that precedes a symbol; or NULL.
char *after_symbol_mark(const char *text);

#endif
