// Exports a wrapper under libc's version of its name, but not as the default version. The loader
// binds the program's calls to it, while the static linker and dlsym do not see it.
#ifndef NESTPROF_RUNTIME_INTERPOSE_HIDDEN_VERSION_H
#define NESTPROF_RUNTIME_INTERPOSE_HIDDEN_VERSION_H

#include "cpu.h"

#define HIDE_VERSION(name) __asm__(".symver " #name ", " #name "@" CPU_FIRST_VERSION);

#endif
