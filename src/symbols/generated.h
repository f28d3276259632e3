// Code that was compiled while the program ran. All of it is in one module of the profile.
#ifndef NESTPROF_SYMBOLS_GENERATED_H
#define NESTPROF_SYMBOLS_GENERATED_H

#include "symbols/symbols.h"

#define GENERATED_MODULE_NAME "[generated]"

// An ELF object as it stood on GDB's list, whose ELF addresses are those at which it ran. Takes
// `image`. The result is not the symbolizer's: the caller frees it.
struct binary *generated_object_open(struct profile *profile, char *image, size_t size);
void generated_object_free(struct binary *object);

// The function that a compiler announced by this name.
uint32_t generated_function(struct profile *profile, const char *symbol);

// Whether the code only passes a call on to the function of the same name. `binary` may be NULL.
bool generated_is_wrapper(struct binary *binary, uint64_t address);

#endif
