// The optional sections that hold extra records: one for each kind and batch of ranks that has any.
#ifndef NESTPROF_FORMATS_NPROF_EXTRA_SECTIONS_H
#define NESTPROF_FORMATS_NPROF_EXTRA_SECTIONS_H

#include "formats/nprof/index.h"
#include "model/extra_sets.h"

// The batch must be loaded. False if it has no records; otherwise `section` lacks only its sizes.
bool encode_extras(struct buffer *out, const struct extra_set *set, uint32_t batch,
                   struct section *section);

struct extra_set *set_of_section(const struct profile *profile,
                                 const struct section *section); // or NULL

// Takes the records of one of the container's sections. With `indexed` they stay in the file.
bool read_extras(const struct profile *profile, const struct container *container,
                 const struct section *section, struct indexed_file *indexed, struct error *error);

#endif
