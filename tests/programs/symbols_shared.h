/* One static function that two files each hold a copy of. */
#include "burn.h"

static __attribute__((noinline)) double from_header(void) {
    return burn(0.04);
}

double other_file(void);
