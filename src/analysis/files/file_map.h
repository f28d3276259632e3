// Says which file, which of the user's functions and which kind of call each node of I/O belongs
// to. It reads no cell.
#ifndef NESTPROF_ANALYSIS_FILES_FILE_MAP_H
#define NESTPROF_ANALYSIS_FILES_FILE_MAP_H

#include "analysis/engine/culprit.h"
#include "analysis/files/operations.h"

// Equal calls from one place on one file. Without padding, since its bytes are a key.
struct piece {
    uint32_t file;
    // NO_ID for MPI-IO whose time the rows have from the other source, samples or timers.
    uint32_t row;
    uint32_t user; // as its own path tells it
    struct culprit culprit;
    uint32_t size; // of a sampled request, in bytes; 0 when unknown
    uint8_t operation;
    uint8_t way;     // an enum way
    bool counted;    // from the timers of MPI-IO, and so exact
    bool is_request; // each counted call reads or writes
};

enum way {
    WAY_RUNNING, // in the kernel, on the CPU
    WAY_BLOCKED,
    WAY_INDEPENDENT, // MPI-IO
    WAY_COLLECTIVE,
    WAY_COUNT
};

// Where the samples show a row's counted calls. Without padding too.
struct sampled_place {
    struct culprit culprit;
    uint16_t seen, several;
};

struct mapped_row {
    uint32_t file, user;
    struct sampled_place sampled[OPERATION_COUNT];
};

struct file_map {
    const struct query *wall, *timers; // borrowed; either may be NULL
    struct dictionary files, users;    // their names, where "" is unknown
    VECTOR(size_t) files_in;           // by file: how many paths it stands for
    VECTOR(struct mapped_row) rows;
    VECTOR(struct piece) pieces;
    // By node, with NO_ID for none.
    uint32_t *sampled_piece, *sampled_user, *counted_piece;
    uint8_t *activities; // by node of `wall`
};

void file_map_build(struct file_map *map, const struct query *wall, const struct query *timers);
void file_map_free(struct file_map *map);

#endif
