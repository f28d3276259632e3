// Gives the Python frames of an arena their functions and lines.
#ifndef NESTPROF_RUNDIR_TABLES_PYTHON_CODE_H
#define NESTPROF_RUNDIR_TABLES_PYTHON_CODE_H

#include "rundir/files/arena_file.h"
#include "symbols/symbols.h"

// A frame of the profile, for the Python frame of one of the file's nodes.
uint32_t python_code_frame(struct profile *profile, struct symbolizer *symbolizer,
                           const struct arena_file *file, uint64_t frame);

// Warns if the file's process has a Python whose frames could not be read.
void python_warn_if_unread(struct profile *profile, const struct arena_file *file);

#endif
