// The names of ranges, as the runtime's timers. Thread safe; errno is left alone.
#ifndef NESTPROF_ADAPTERS_ANNOTATIONS_NAMES_H
#define NESTPROF_ADAPTERS_ANNOTATIONS_NAMES_H

#include "nestprof.h"

#include <stddef.h>
#include <stdint.h>

enum {
    NAME_SIZE = 1024 // of a name that has to be put together; a longer one is cut
};

// The text may be NULL or empty. Once there are too many names, all new ones share a timer.
nestprof_timer name_timer(const char *text);
nestprof_timer name_joined(const char *first, const char *between, const char *last);

// Returns `text`, filled with UTF-8.
const char *name_from_wide(char text[NAME_SIZE], const wchar_t *wide);

// A handle that the user's tool gave out must reach it unchanged, so its name is kept beside it.
enum handle_kind {
    HANDLE_DOMAIN = 1,
    HANDLE_STRING,
    HANDLE_SECTION,
};
struct handle {
    enum handle_kind kind;
    uintptr_t domain, value;
};
void name_remember(struct handle handle, nestprof_timer timer);
nestprof_timer name_recall(struct handle handle); // 0 if it is unknown

#endif
