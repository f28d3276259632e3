// The functions in ELF symbol tables, by address. Zero is the empty table.
#ifndef NESTPROF_SYMBOLS_SYMBOL_TABLE_H
#define NESTPROF_SYMBOLS_SYMBOL_TABLE_H

#include "symbols/elf_file.h"
#include "symbols/ranges.h"

struct symbol_section {
    Elf *elf;
    Elf_Data *entries;
    size_t names; // the section that holds them
    size_t first; // entries are numbered through all sections
};

struct symbol_table {
    VECTOR(struct symbol_section) sections;
    size_t entry_count;
    struct ranges code;    // values are entries; a symbol without a size has one byte
    struct ranges sources; // ranges of local entries; values are the entries that name the file
};

// Its text lives as long as the file.
struct symbol {
    const char *name; // NULL when there is no symbol
    GElf_Sym entry;
    size_t index;
};

// Adds the section of `type` SHT_SYMTAB or SHT_DYNSYM. False if the file is NULL or has none.
bool symbol_table_read(struct symbol_table *table, const struct elf_file *file, unsigned type);
void symbol_table_free(struct symbol_table *table);

// The symbol that covers the address. Among aliases, the one that a user knows.
struct symbol symbol_table_find(const struct symbol_table *table, uint64_t address);

// The source file of a file-local function; NULL for any other, or when the table does not say.
const char *symbol_table_source(const struct symbol_table *table, struct symbol symbol);

#endif
