// gperftools records no build id. But in the binary that ran, return addresses follow calls.
#ifndef NESTPROF_FORMATS_GPERFTOOLS_REBUILDS_H
#define NESTPROF_FORMATS_GPERFTOOLS_REBUILDS_H

#include "formats/gperftools/memory_map.h"
#include "formats/gperftools/records.h"

// Marks each file whose code contradicts the stacks, and warns of it.
void find_rebuilds(struct memory_map *map, const struct records *records, struct profile *profile);

#endif
