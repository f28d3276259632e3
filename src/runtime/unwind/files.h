// Gives each distinct file one number and one name, however often it is loaded. Signal safe.
#ifndef NESTPROF_RUNTIME_UNWIND_FILES_H
#define NESTPROF_RUNTIME_UNWIND_FILES_H

#include "runtime/unwind/mapping.h"
#include "runtime/unwind/unwind.h"

#include <string.h>

void files_init(unwind_module_namer *name_module);

// The number of the object's file, which is named if it is new. 0 when that cannot be done.
uint16_t files_identify(const struct mapping *object);

// Whether the namer was asked about this file since the last fork, and the id that it gave.
bool files_module_id(uint16_t file, uint16_t *id);

void files_forget_ids(void);

// The kernel marks a file that was removed or replaced. Its build id tells whether it changed.
static inline void drop_deleted_mark(char *path) {
    static const char mark[] = " (deleted)";
    size_t length = strlen(path), mark_length = sizeof mark - 1;
    if (length > mark_length && strcmp(path + length - mark_length, mark) == 0)
        path[length - mark_length] = '\0';
}

#endif
