/* Static, inlined and same-named functions. Link it with symbols_other.c. */
#include "symbols_shared.h"

static __attribute__((noinline)) double twin(void) {
    return burn(0.06);
}

static inline __attribute__((always_inline)) double inner(void) {
    return burn(0.1); /* inner's line */
}

static __attribute__((noinline)) double outer(void) {
    return inner() + 1; /* outer's line */
}

int main(void) {
    return outer() + twin() + from_header() + other_file() < 0;
}
