// Our own file, which holds a whole profile exactly. docs/file-format.md specifies it.
#ifndef NESTPROF_FORMATS_NPROF_NPROF_H
#define NESTPROF_FORMATS_NPROF_NPROF_H

#include "model/profile.h"

// Validates the profile, writes it beside `path`, reads that back, and only then renames it.
// Equal profiles give equal bytes. Errors name the path.
bool nprof_write(const struct profile *profile, const char *path, struct error *error);

bool nprof_recognise(const uint8_t *bytes, size_t size);
// The caller validates and frees the result, whose cells are in the order of their nodes.
struct profile *nprof_read(const uint8_t *bytes, size_t size, struct error *error);

#endif
