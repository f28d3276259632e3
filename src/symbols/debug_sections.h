// Readies a file's compressed debug sections for libdw, which would otherwise spend most of a short
// run inflating every one of them with zlib.
#ifndef NESTPROF_SYMBOLS_DEBUG_SECTIONS_H
#define NESTPROF_SYMBOLS_DEBUG_SECTIONS_H

#include "symbols/elf_file.h"

// Hides those that nestprof never reads. Inflates the others, from zstd or, if the machine has
// libdeflate, from zlib. Leaves to libdw whatever it cannot inflate. The file owns the memory.
void debug_sections_prepare(struct elf_file *file);

#endif
