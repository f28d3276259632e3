// Reads the memory of another process. This is copy_checked for the watcher and its unwinder. Pages
// are kept as they were first read, until the next memory_begin.
#ifndef NESTPROF_WATCHER_MEMORY_H
#define NESTPROF_WATCHER_MEMORY_H

#include "runtime/unwind/reader.h"

#include <sys/types.h>

void memory_begin(pid_t tid); // any living thread of the process

// Copies the stack from `sp` up in one call, so that its thread may go on while it is walked.
// `size` is a guess; more is read as needed.
void memory_keep_stack(uintptr_t sp, size_t size);
bool memory_was_kept(uintptr_t end); // whether that copy reaches so far

// What has been read so far is not read again, however much follows. False when it is too much.
// Call it at most once.
bool memory_hold(void);

// Up to its NUL, which must come within `capacity`.
bool memory_read_text(uintptr_t address, char *text, size_t capacity);

// `pointer` is one of the other process, and has the type of `*to`.
#define MEMORY_READ(to, pointer) copy_checked((void *)(to), (uintptr_t)(pointer), sizeof(*(to)))

#endif
