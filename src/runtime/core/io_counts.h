// The kernel's counts of the process's reads and writes, and the runtime's own part of them.
// All is signal safe.
#ifndef NESTPROF_RUNTIME_CORE_IO_COUNTS_H
#define NESTPROF_RUNTIME_CORE_IO_COUNTS_H

#include <stdint.h>

// For every system call of the runtime's, with the kernel's answer.
void io_counts_note_own(long number, long result);

// Puts both in the header, as an image ends. Needs the lock.
void io_counts_record(uint64_t now_ns);

void io_counts_after_fork(void);
void io_counts_start_late(void); // what the process has done so far is left out

#endif
