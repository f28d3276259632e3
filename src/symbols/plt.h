// The stubs through which a binary calls into other libraries.
#ifndef NESTPROF_SYMBOLS_PLT_H
#define NESTPROF_SYMBOLS_PLT_H

#include "symbols/symbol_table.h"

// The symbol that the stub at `address` jumps to, which lives as long as the files. NULL if there
// is no stub, or no relocation tells.
const char *plt_target(const struct elf_file *file, const struct symbol_table *symbols,
                       uint64_t address);

#endif
