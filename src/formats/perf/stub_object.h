// Makes an ELF file for a stretch of memory that holds the stubs of `python -X perf`.
#ifndef NESTPROF_FORMATS_PERF_STUB_OBJECT_H
#define NESTPROF_FORMATS_PERF_STUB_OBJECT_H

#include "base/buffer.h"

// Goes by the process's perf map. Empty if that has no stub there, or something else too. The
// caller frees it.
struct buffer stub_object(uint32_t pid, uint64_t start, uint64_t size);

#endif
