// Listings for programs, as JSON or CSV.
#ifndef NESTPROF_VIEWS_TABLES_LISTING_DATA_H
#define NESTPROF_VIEWS_TABLES_LISTING_DATA_H

#include "analysis/engine/listing.h"
#include "views/layout/output.h"
#include "views/layout/records.h"

extern const char *const row_kind_names[]; // by enum row_kind

record_writer write_top_row, write_tree_row, write_timer_row, write_callers_row;

// Only in JSON, and where the amounts are ratios of events.
void write_ratios(struct records *records, struct amounts amounts);

void write_mix(struct records *records, const struct mix *mix);

void json_listing_header(struct json *json, const struct listing *listing);
void print_listing_data(const struct output *output, const struct listing *listing,
                        record_writer *write_row);
// Ends each row with its path: the names from the outermost down, joined by semicolons.
void print_tree_csv(FILE *stream, const struct listing *tree, record_writer *write_row);

#endif
