// Who holds the heap, for people and for programs.
#ifndef NESTPROF_VIEWS_TABLES_MEMORY_VIEW_H
#define NESTPROF_VIEWS_TABLES_MEMORY_VIEW_H

#include "analysis/memory/holders.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// `limit` counts holders, and 0 is all. The resident memory that they do not explain is a last row.
void view_memory(const struct output *output, const struct memory *memory, size_t limit);

// "Peak 374 MiB of heap, on rank 1, at 3.2 s. The whole job held 690 MiB." The caller frees it.
char *memory_headline(const struct memory *memory);
// The table alone. With a limit, it passes over holders of next to nothing.
void print_holders(const struct output *output, const struct memory *memory, size_t limit);

#endif
