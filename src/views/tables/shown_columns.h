// Which columns of figures each table has, in order. The text and the page both show these.
#ifndef NESTPROF_VIEWS_TABLES_SHOWN_COLUMNS_H
#define NESTPROF_VIEWS_TABLES_SHOWN_COLUMNS_H

#include "analysis/engine/columns.h"

enum table_kind {
    TABLE_TOP,
    TABLE_TREE,
    TABLE_TIMERS,
    TABLE_MIX, // as TABLE_TOP, for the instruction mix
};

struct shown_column {
    const struct row_column *column;
    const char *title;
    bool minor; // may be left out for want of room
};

typedef VECTOR(struct shown_column) shown_columns;

// Those that tell something of this listing. The caller frees the vector.
shown_columns columns_shown(const struct listing *listing, enum table_kind kind);

bool row_ran_on_threads(const struct row *row); // its threads add up to more than its total

#endif
