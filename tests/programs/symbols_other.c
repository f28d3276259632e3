/* The second file of symbols_main.c. */
#include "symbols_shared.h"

static __attribute__((noinline)) double twin(void) {
    return burn(0.07);
}

double other_file(void) {
    return twin() + from_header();
}
