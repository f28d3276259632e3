// Where in the source a compiler's outlined body of an OpenMP region or task comes from.
#ifndef NESTPROF_SYMBOLS_OUTLINED_H
#define NESTPROF_SYMBOLS_OUTLINED_H

#include "symbols/binary.h"
#include "symbols/debug_source.h"

// The directive: the first line of the body whose code starts at this address.
struct source_place outlined_directive(Dwarf_Die *body, uint64_t start);

// The function that holds the body, according to the debug information.
bool outlined_holder_entry(Dwarf_Die *body, struct source_place directive, Dwarf_Die *holder);

// The same without any: Clang puts a body soon after the function that takes its address. The name
// is NULL if there is none.
struct symbol outlined_holder_symbol(struct binary *binary, struct symbol body);

// As symbolizer_callee, for a binary that is loaded. The holder of a region often ends in a jump to
// the runtime, and only the call of it is left to show that it ran.
uint64_t direct_callee(struct binary *binary, uint64_t call);

#endif
