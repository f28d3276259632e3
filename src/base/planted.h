// What another user may have put in the way of our output. The rule is that of the kernel's
// fs.protected_symlinks, which many machines have off: an entry is planted if it lies in a sticky
// directory that all may write, and belongs to neither us, that directory's owner nor root.
#ifndef NESTPROF_BASE_PLANTED_H
#define NESTPROF_BASE_PLANTED_H

#include "base/error.h"

// Of the entry itself, whatever its type. An absent one is not planted.
bool is_planted(const char *path);

// Fails if resolving the whole of `path` would follow a planted link.
bool planted_check_path(const char *path, struct error *error);
// The same up to the last slash, for a file that is to be made or replaced.
bool planted_check_folder(const char *file, struct error *error);

// A directory itself, and no link to one, that is not planted.
bool is_plain_directory(const char *path);

#endif
