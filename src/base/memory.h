// Allocation that never returns NULL, so that callers need no path for it.
#ifndef NESTPROF_BASE_MEMORY_H
#define NESTPROF_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Before a local variable: calls release(&variable), or free(variable), on every way out of its
// block, so it must have a value by the first of them. A returned value is worked out first.
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_variable)

static inline void free_variable(void *variable) {
    free(*(void **)variable);
}

// Sets what happens when memory runs out. The handler must not return; the default aborts.
void memory_on_exhaustion(void (*handler)(void));

// The caller frees what these return.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); // zero-filled
void *reallocate(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_text(const char *text) __attribute__((returns_nonnull));
char *copy_bytes(const char *bytes, size_t size) __attribute__((returns_nonnull)); // adds a NUL
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));
char *format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

#endif
