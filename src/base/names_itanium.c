#include "base/names_itanium.h"

#include "base/text.h"

#include <setjmp.h>

#ifdef NESTPROF_DEMANGLER_STREAMS

// A symbol refers back to its own parts, so 300 bytes can spell terabytes.
enum {
    LONGEST_NAME = 1 << 20
};

int demangle_in_pieces(const char *symbol, void (*take)(const char *, size_t, void *),
                       void *context) __asm__("__gcclibcxx_demangle_callback");

struct demangling {
    struct buffer name;
    jmp_buf give_up;
};

// This form of the demangler keeps everything on the stack, so a jump out of it leaks nothing.
static void take_piece(const char *piece, size_t size, void *context) {
    struct demangling *demangling = context;
    if (demangling->name.size + size > LONGEST_NAME)
        longjmp(demangling->give_up, 1);
    buffer_add(&demangling->name, piece, size);
}

static __attribute__((noinline)) bool spell(const char *symbol, struct demangling *demangling) {
    if (setjmp(demangling->give_up))
        return false;
    return demangle_in_pieces(symbol, take_piece, demangling) == 0;
}

static char *demangle(const char *symbol) {
    struct demangling demangling = {0};
    if (spell(symbol, &demangling))
        return buffer_take(&demangling.name);
    buffer_free(&demangling.name);
    return NULL;
}

#else

char *demangle_whole(const char *symbol, char *output, size_t *size,
                     int *status) __asm__("__cxa_demangle");

static char *demangle(const char *symbol) {
    int status;
    return demangle_whole(symbol, NULL, NULL, &status);
}

#endif

char *name_from_itanium(const char *symbol) {
    // The demangler also takes types, and would turn the C function "f" into "float".
    return text_starts_with(symbol, "_Z") ? demangle(symbol) : NULL;
}
