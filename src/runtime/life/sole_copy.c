#include "runtime/life/sole_copy.h"

#include "layout/run.h"
#include "runtime/core/environment.h"
#include "runtime/core/real.h"
#include "runtime/core/string_builder.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

// Survives fork and changes with exec. Folded, since the bytes seed the stack protector.
static uint32_t image_mark(void) {
    uint32_t words[4];
    memcpy(words, (const void *)getauxval(AT_RANDOM), sizeof words);
    return words[0] ^ words[1] ^ words[2] ^ words[3];
}

bool sole_copy_claim(void) {
    const char *claimed = environment_find(environ, RUN_ENV_CLAIMED_IMAGE);
    if (!claimed && real_is_interposed)
        return true;
    char buffer[16];
    struct string_builder mark = string_start(buffer, sizeof buffer);
    string_add_number(&mark, image_mark());
    if (claimed && !strcmp(claimed, mark.text)) {
        dprintf(STDERR_FILENO,
                "nestprof: another copy records this program, so the timers of a library loaded "
                "later are left out. Use `nestprof run`, or link the program with -lnestprof\n");
        return false;
    }
    if (!real_is_interposed)
        setenv(RUN_ENV_CLAIMED_IMAGE, mark.text, 1);
    return true;
}
