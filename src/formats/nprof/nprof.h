// Our own file, which holds a whole profile exactly. docs/file-format.md specifies it.
#ifndef NESTPROF_FORMATS_NPROF_NPROF_H
#define NESTPROF_FORMATS_NPROF_NPROF_H

#include "model/profile.h"

// Validates the profile, writes it beside `path`, reads that back, and only then renames it.
// Equal profiles give equal bytes. Errors name the path.
// Of a profile's team, the leader calls this and then nprof_dismiss, while the rest nprof_assist.
bool nprof_write(const struct profile *profile, const char *path, struct error *error);
void nprof_assist(const struct profile *profile);
void nprof_dismiss(struct team *team);

// Adds the file's bytes to a buffer, for another process of a team. No table may have a store.
bool nprof_encode(const struct profile *profile, struct buffer *out, struct error *error);

bool nprof_recognise(const uint8_t *bytes, size_t size);

// The caller validates and frees what these return, whose cells are in the order of their nodes.
// An error gives the cause alone.
struct profile *nprof_read(const uint8_t *bytes, size_t size, struct error *error);
// Leaves the cells of a file that has an index in stores, whose failures name the `path`. With
// `skim`, their checksums too wait until they are loaded.
struct profile *nprof_open(int descriptor, const char *path, bool skim, struct error *error);

#endif
