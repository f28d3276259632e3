// Foresees whether a program would load a preloaded library. The launcher asks before it starts its
// command, and the runtime before every exec. All of it is signal safe, and may change errno.
#ifndef NESTPROF_PREFLIGHT_FITNESS_H
#define NESTPROF_PREFLIGHT_FITNESS_H

#include "layout/unfit.h"

#include <stdbool.h>
#include <sys/types.h>

// The kernel's limit for the line that starts with "#!".
enum {
    SCRIPT_LINE_SIZE = 256
};

struct preflight {
    const char *library; // borrowed
    // The loader of this process is known to take the library, which settles most questions.
    dev_t loader_device;
    ino_t loader_inode;
};

struct fitness {
    enum unfit unfit; // UNFIT_NOT when the program would load it, or there is no telling
    bool is_static;   // so it would ignore the library
    char interpreter[SCRIPT_LINE_SIZE]; // what was judged in a script's place, or ""
};

// Call before the process can have changed its root.
struct preflight preflight_start(const char *library);

struct fitness preflight_judge(const struct preflight *preflight, const char *path);

#endif
