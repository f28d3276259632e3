#ifndef NESTPROF_BASE_PROCESS_FILE_H
#define NESTPROF_BASE_PROCESS_FILE_H

#include "base/buffer.h"

#define PROCESS_SELF UINT64_MAX // right even where /proc is that of another PID namespace

// The whole of /proc/PID/NAME; empty if it cannot be read. Its data is
// never NULL. The caller frees it.
struct buffer process_file(uint64_t pid, const char *name);

#endif
