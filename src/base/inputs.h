// The files that this process has read, so that no output takes the place of one. A file is known
// by its device and inode, whatever the spelling of its path.
#ifndef NESTPROF_BASE_INPUTS_H
#define NESTPROF_BASE_INPUTS_H

#include <stdbool.h>
#include <sys/stat.h>

// Only regular files count: a terminal or a pipe may be both read and written.
void inputs_add(const struct stat *file);
// The files in a folder whose names pass the test, without a look at each of many thousands.
void inputs_add_folder(const char *path, bool (*is_input)(const char *name));

bool inputs_include(const char *path);

#endif
