// Makes the profile's function records, so that every copy of one function gets the same record.
#ifndef NESTPROF_SYMBOLS_FUNCTIONS_H
#define NESTPROF_SYMBOLS_FUNCTIONS_H

#include "symbols/binary.h"
#include "symbols/debug_source.h"

// The function whose own code holds the address. `entry` is its DWARF entry, or NULL.
uint32_t function_at(struct binary *binary, uint64_t address, Dwarf_Die *entry);
uint32_t function_named(struct binary *binary, const char *symbol);
// NO_ID if the entry has no name.
uint32_t function_of_entry(struct binary *binary, Dwarf_Die *entry);

text_id source_file_text(struct binary *binary, struct source_place place); // NO_TEXT if unknown

#endif
