// What DWARF says about the source: files, lines and names.
#ifndef NESTPROF_SYMBOLS_DEBUG_SOURCE_H
#define NESTPROF_SYMBOLS_DEBUG_SOURCE_H

#include <elfutils/libdw.h>

// Its text lives as long as the debug information.
struct source_place {
    const char *file;      // NULL when unknown
    const char *directory; // where the compiler ran, or NULL
    unsigned line;         // 0 when unknown
};

struct source_place source_of_address(Dwarf_Die *unit, uint64_t address);
struct source_place source_of_call(Dwarf_Die *inlined);
struct source_place source_of_declaration(Dwarf_Die *function);

// Absolute, unless the build hid its directory. The file must be known. The caller frees it.
char *source_path(struct source_place place);

const char *source_linkage_name(Dwarf_Die *function); // NULL when there is none
bool source_is_file_local(Dwarf_Die *function);
// Whether it is a plain static function from a header, of which every unit may hold a copy.
bool source_is_header_static(Dwarf_Die *function);
// With namespaces, classes and modules, without arguments. NULL if nameless. The caller frees it.
char *source_qualified_name(Dwarf_Die *function);

#endif
