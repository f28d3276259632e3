// Programs that would fail, or print the loader's errors, if the runtime were preloaded into them.
// They are started without it.
#ifndef NESTPROF_LAYOUT_UNFIT_H
#define NESTPROF_LAYOUT_UNFIT_H

enum unfit {
    UNFIT_NOT,
    UNFIT_OTHER_LIBC,
    UNFIT_OLD_GLIBC,
    UNFIT_32_BITS,
    UNFIT_OTHER_MACHINE,
    UNFIT_OUT_OF_REACH, // the library cannot be read under the new root or user
    UNFIT_COUNT
};

// The runtime leaves an empty file in the run directory for each: CAUSE-PROGRAM.unfit, where CAUSE
// is the one digit of an enum unfit and PROGRAM is the last part of its path.
#define RUN_UNFIT_SUFFIX ".unfit"

// Follows the program's name in a sentence.
static inline const char *unfit_words(enum unfit cause) {
    switch (cause) {
    case UNFIT_OTHER_LIBC:
        return "uses another C library than glibc, such as musl";
    case UNFIT_OLD_GLIBC:
        return "uses an older glibc than this nestprof was built for";
    case UNFIT_32_BITS:
        return "is a 32-bit program";
    case UNFIT_OTHER_MACHINE:
        return "is a program for another architecture";
    default:
        return "has a root directory or a user from which nestprof's library cannot be read";
    }
}

#endif
