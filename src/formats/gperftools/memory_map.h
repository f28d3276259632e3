// The code that a gperftools profile's memory map lists, and the files that stand for it here.
#ifndef NESTPROF_FORMATS_GPERFTOOLS_MEMORY_MAP_H
#define NESTPROF_FORMATS_GPERFTOOLS_MEMORY_MAP_H

#include "base/source_file.h"
#include "formats/foreign.h"

enum {
    MOST_MAPPINGS = 20000 // of code
};

struct mapped_file {
    const char *recorded_path;
    uint64_t inode; // as recorded
    bool is_program;
    char *path;      // on this machine; NULL until mapped_file_path
    bool is_rebuilt; // the samples do not fit its code
};

struct mapping {
    uint64_t start, end, offset;
    uint32_t file;
};

// Zero but for the input is empty.
struct memory_map {
    const struct input *input;
    VECTOR(struct mapping) mappings;
    VECTOR(struct mapped_file) files;
};

// The map points into the text, which it changes. False if there are too many mappings.
bool memory_map_read(struct memory_map *map, char *text, struct profile *profile);
void memory_map_free(struct memory_map *map);

const struct mapping *mapping_at(const struct memory_map *map, uint64_t address); // or NULL
const char *mapped_file_path(struct memory_map *map, uint32_t file);

#endif
