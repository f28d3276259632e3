// What the readers of other profilers' files share.
#ifndef NESTPROF_FORMATS_FOREIGN_H
#define NESTPROF_FORMATS_FOREIGN_H

#include "formats/reader.h"

// A profile with rank 0 and no thread yet.
struct profile *foreign_profile(const char *format);

// The series of a file that does not tell threads apart: that of the profile's first thread.
uint32_t foreign_series(struct profile *profile, struct table *table);

uint32_t foreign_module(struct profile *profile, const char *path); // NO_ID for NULL or ""

// A mangled name is demangled, and loses its arguments except in the full name. Any other is kept
// as the file has it. `module` may be NO_ID.
uint32_t foreign_function(struct profile *profile, const char *name, uint32_t module);

// Marks the profile incomplete, and warns. `unit` is "line" or "byte".
void foreign_cut_short(struct profile *profile, const char *unit, size_t place);

// Sets "line N: ..." and is false.
#define fail_at_line(error, line, ...)                                                             \
    (error_set(error, __VA_ARGS__), fail_in(error, "line %zu", (line)->number))

#endif
