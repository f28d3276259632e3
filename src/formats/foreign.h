// What the readers of other profilers' files share.
#ifndef NESTPROF_FORMATS_FOREIGN_H
#define NESTPROF_FORMATS_FOREIGN_H

#include "base/words.h"
#include "formats/reader.h"
#include "model/limits.h"

// A few bytes can stand for a chain of inlined functions, however often they are repeated.
enum {
    MOST_INLINED = 1000
};

#define TOO_MUCH_INLINED "over 1,000 functions are inlined at one address"

// Why a table that is being filled, or a path this deep in it, is past the limits; or NULL.
const char *foreign_excess(const struct table *table, size_t depth);
// The same as an error, at the line if one is given.
bool foreign_fits(const struct table *table, size_t depth, const struct line *line,
                  struct error *error);

// The series of a file that does not tell threads apart: that of the profile's first thread.
uint32_t foreign_series(struct profile *profile, struct table *table);

uint32_t foreign_module(struct profile *profile, const char *path); // NO_ID for NULL or ""

// A mangled name is demangled, and loses its arguments except in the full name. Any other is kept
// as the file has it. `module` may be NO_ID.
uint32_t foreign_function(struct profile *profile, const char *name, uint32_t module);

// The same for a name that the file gives once and uses often. The caller frees `known`.
uint32_t foreign_known_function(struct profile *profile, struct id_map *known, text_id name,
                                uint32_t module);

// Marks the profile incomplete, and warns. `unit` is "line" or "byte".
void foreign_cut_short(struct profile *profile, const char *unit, size_t place);

uint32_t foreign_frame(struct profile *profile, const char *name, uint32_t module, uint32_t flags);
uint32_t foreign_nameless_frame(struct profile *profile, text_id name, uint32_t module);

// A tree of samples, whose cells are the metric and then the count of samples.
struct table *foreign_sample_table(struct profile *profile, uint32_t metric);

// Lines that are not of the format. Those around the data, as a batch system adds them, do no harm.
// Zero has seen none.
struct strays {
    bool after_data;
    int rank;                      // of the data; valid after_data
    size_t pending, first_pending; // since the last line of data
    size_t within, first_within;
};

void strays_add(struct strays *strays, const struct line *line);
// Call for each line of data. Fails if it is another rank's, as the two cannot be untangled.
bool strays_note_data(struct strays *strays, const struct line *line, struct error *error);
void strays_warn(const struct strays *strays, struct profile *profile); // of those within the data

// Sets "line N: ..." and is false.
#define fail_at_line(error, line, ...)                                                             \
    (error_set(error, __VA_ARGS__), fail_in(error, "line %zu", (line)->number))

#endif
