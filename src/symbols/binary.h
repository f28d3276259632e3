// One binary of a run, with whatever this machine has that is proven to describe it.
#ifndef NESTPROF_SYMBOLS_BINARY_H
#define NESTPROF_SYMBOLS_BINARY_H

#include "symbols/debug_info.h"
#include "symbols/symbol_table.h"
#include "symbols/symbols.h"

struct binary {
    struct profile *profile;
    struct binary_identity identity; // owns its text, which is never NULL
    uint32_t module;                 // NO_ID until loaded
    struct elf_file *file;           // NULL when missing or changed
    struct elf_file *debug_file;     // or NULL
    struct elf_file *embedded;       // or NULL
    struct symbol_table symbols;
    struct debug_info *debug_info; // or NULL
    struct ranges bounds;
    bool bounds_read;
    GElf_Sym telltale; // see hidden_names.c
    bool telltale_sought;
    struct decoded_code *decoded; // or NULL; see instructions.h
    bool is_generated;            // while the program ran, or ahead of that by Julia

    // Caches of the profile's ids.
    struct id_map chain_of_address, function_of_symbol, function_of_entry, text_of_path;
};

struct binary *binary_new(struct profile *profile, struct binary_identity identity);
void binary_free(struct binary *binary);

// Opens the files, and adds the module and any warning to the profile. Later calls do nothing.
void binary_load(struct binary *binary);

// The bounds of the function at the address according to the unwind tables, or NULL.
const struct range *binary_unwind_entry(struct binary *binary, uint64_t address);

// The start of the function that holds the address according to the unwind tables, or else of the
// gap between known functions. Without the file, it is the address itself.
uint64_t binary_code_start(struct binary *binary, uint64_t address);

// As symbol_table_find, but a symbol without a size covers the unwind entry that it starts.
struct symbol binary_symbol(struct binary *binary, uint64_t address);

#endif
