// Finds debug information that is kept in a file of its own, on this machine only. Each function
// returns a file that is proven to match, which the caller closes, or NULL.
#ifndef NESTPROF_SYMBOLS_DEBUG_FILE_H
#define NESTPROF_SYMBOLS_DEBUG_FILE_H

#include "symbols/elf_file.h"

struct elf_file *debug_file_by_build_id(const char *build_id);
struct elf_file *debug_file_by_link(const struct elf_file *binary);

// The file into which dwz moved what several debug files share. `name` is as `user` gives it.
struct elf_file *debug_file_shared(const struct elf_file *user, const char *name,
                                   const char *build_id);

#endif
