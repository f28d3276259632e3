// Adds up the nodes of a file map over all ranks. Within a rank, threads add up.
#ifndef NESTPROF_ANALYSIS_FILES_FILE_PASS_H
#define NESTPROF_ANALYSIS_FILES_FILE_PASS_H

#include "analysis/engine/spread.h"
#include "analysis/files/file_map.h"

// Times are seconds.
struct file_sums {
    struct spread *piece_time, *piece_calls, *piece_bytes; // the last two of counted pieces
    struct spread *row_time, *user_time;
    struct spread *user_rest;  // what the busiest thread has to do besides that user's I/O
    struct spread *whole;      // one: of all rows
    struct spread *whole_rest; // one: as user_rest, besides all I/O
};

struct file_sums file_sums_of(const struct file_map *map);
void file_sums_free(struct file_sums *sums);

#endif
