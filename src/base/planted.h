// Refuses paths of output in which something is planted: see planted/rule.h.
#ifndef NESTPROF_BASE_PLANTED_H
#define NESTPROF_BASE_PLANTED_H

#include "base/error.h"
#include "planted/rule.h"

// Fails if resolving the whole of `path` would follow a planted link.
bool planted_check_path(const char *path, struct error *error);
// The same up to the last slash, for a file that is to be made or replaced.
bool planted_check_folder(const char *file, struct error *error);

// A directory itself, and no link to one, that is not planted.
bool is_plain_directory(const char *path);

#endif
