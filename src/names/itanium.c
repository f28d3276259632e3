#include "names/itanium.h"

#include "base/text.h"
#include "base/trial.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#ifdef NESTPROF_DEMANGLER_STREAMS

// A symbol refers back to its own parts, so 300 bytes can spell terabytes.
enum {
    LONGEST_NAME = 1 << 20,
    LONGEST_SYMBOL = 1024, // the demangler declines any longer
    TRIAL_MICROSECONDS = 100000,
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

// To expand a parameter pack, the demangler walks the whole pattern before it writes anything. A
// part that is referred to N times multiplies that work by at most N + 1.
static bool may_stall(const char *symbol) {
    if (strlen(symbol) > LONGEST_SYMBOL || !(strstr(symbol, "Dp") || strstr(symbol, "sp") ||
                                             strstr(symbol, "sZ") || strstr(symbol, "sP")))
        return false;
    uint16_t uses[LONGEST_SYMBOL] = {0};
    double work = 1;
    for (const char *next = symbol; (next = strchr(next, 'S')); next++) {
        size_t digits = strspn(next + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (next[1 + digits] != '_')
            continue;
        uint16_t *count = &uses[(digits ? strtoul(next + 1, NULL, 36) + 1 : 0) % LONGEST_SYMBOL];
        ++*count;
        work *= (*count + 1.0) / *count;
    }
    return work > 1e8;
}

static void ignore_piece(const char *piece, size_t size, void *context) {
    (void)piece;
    (void)size;
    (void)context;
}

static bool spell_unseen(const char *symbol) {
    demangle_in_pieces(symbol, ignore_piece, NULL);
    return true;
}

// Nearly all such symbols are harmless, and only a trial that can be ended tells.
static bool stalls(const char *symbol) {
    return may_stall(symbol) && trial_fails(spell_unseen, symbol, TRIAL_MICROSECONDS);
}

static char *demangle(const char *symbol) {
    struct demangling demangling = {0};
    if (!stalls(symbol) && spell(symbol, &demangling))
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
