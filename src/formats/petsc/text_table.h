// Turns the rows of `-log_view` into the figures that they stand for.
#ifndef NESTPROF_FORMATS_PETSC_TEXT_TABLE_H
#define NESTPROF_FORMATS_PETSC_TEXT_TABLE_H

#include "formats/petsc/log.h"
#include "formats/petsc/text_rows.h"

struct listed_stage {
    uint32_t node;
    struct stage_row row;
};

struct text_table {
    struct petsc_log log;
    double messages, bytes; // of the whole run and all ranks, or NAN
    bool old_stage_titles;  // the table of stages says "counts", as up to about 3.9
    bool flops_are_rates;   // before 3.0
    VECTOR(struct listed_stage) stages;
    struct id_map stage_of_number; // to an index into those
    VECTOR(uint32_t) uses;         // by node: how many rows have had its name
    size_t untimed, uncounted;     // events
};

void text_table_put_extreme(struct text_table *table, uint32_t node, uint32_t column,
                            struct extreme extreme);
void text_table_add_stage(struct text_table *table, char *name, const struct stage_row *row);
// The node of the stage with this number; the name serves if the table of stages lacks it.
uint32_t text_table_stage(struct text_table *table, uint64_t number, char *name);
void text_table_add_event(struct text_table *table, uint32_t stage, char *name,
                          const struct event_row *row);
// Adds what needs all the rows, and frees all but the log.
void text_table_finish(struct text_table *table);

#endif
