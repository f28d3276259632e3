// DWARF by address: compilation units, functions and inlined calls, each indexed on first use.
#ifndef NESTPROF_SYMBOLS_DEBUG_INFO_H
#define NESTPROF_SYMBOLS_DEBUG_INFO_H

#include "symbols/elf_file.h"

#include <elfutils/libdw.h>

// The code of a function, or of one inlined call.
struct scope {
    Dwarf_Die die;
    const struct scope *caller; // NULL unless inlined
    unsigned depth;             // how many callers there are
};

struct code_place {
    Dwarf_Die *unit;           // NULL when no unit covers the address
    const struct scope *scope; // the innermost one, or NULL
};

struct debug_info;

// NULL if the file, which may be NULL, has no usable DWARF. The file must outlive the result.
struct debug_info *debug_info_open(struct elf_file *file);
void debug_info_free(struct debug_info *info); // accepts NULL

// What this points to lives as long as `info`.
struct code_place debug_info_find(struct debug_info *info, uint64_t address);

// An address in the function's own code, if a unit searched so far has any; otherwise 0.
uint64_t debug_info_own_code(const struct debug_info *info, Dwarf_Die *function);

// The entry that declares a function, from that of any copy of it.
Dwarf_Die debug_info_declaration(Dwarf_Die *function);

#endif
