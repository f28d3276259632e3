// CPython's line tables, in the three forms that it has had since 3.9.
#ifndef NESTPROF_SYMBOLS_PYTHON_LINES_H
#define NESTPROF_SYMBOLS_PYTHON_LINES_H

#include "base/cursor.h"

// Each gives the line of the instruction at `index`, in code units of two bytes, or 0 if the table
// does not tell. An instruction that the compiler added has the line of those before it. The table
// may hold any bytes.
uint32_t python_line_in_lnotab(struct cursor table, int32_t first_line, uint32_t index);    // 3.9
uint32_t python_line_in_ranges(struct cursor table, int32_t first_line, uint32_t index);    // 3.10
uint32_t python_line_in_locations(struct cursor table, int32_t first_line, uint32_t index); // 3.11

#endif
