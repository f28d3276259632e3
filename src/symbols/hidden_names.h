// Names for the few functions of a stripped library whose identity decides what a sample means.
#ifndef NESTPROF_SYMBOLS_HIDDEN_NAMES_H
#define NESTPROF_SYMBOLS_HIDDEN_NAMES_H

#include "symbols/binary.h"

// The name of the function without a symbol that starts at this address, or NULL.
const char *hidden_name(struct binary *binary, uint64_t start);

#endif
