// The environment for a program that this process is about to start. Signal safe, also in a child
// of vfork, and needs little stack however large the environment is.
#ifndef NESTPROF_RUNTIME_CORE_NEXT_IMAGE_H
#define NESTPROF_RUNTIME_CORE_NEXT_IMAGE_H

#include <stdbool.h>
#include <stddef.h>

// A program as the calls of the exec family name it.
struct target {
    enum {
        BY_PATH,
        BY_SEARCH,
        BY_DESCRIPTOR,
        BY_DIRECTORY
    } how;
    const char *path;
    int descriptor, flags;
};

struct next_image {
    char *const *variables;
    void *mapping; // or NULL
    size_t mapped_size;
    char *usual_space[192];
};

// Whether the program must be started without the runtime. If so, the run directory gets a note.
bool next_image_is_unfit(struct target target);

// Sets next->variables to `variables` with what keeps the program in the run, or without what an
// unfit one cannot load. `extra` is as for environment_complete.
void next_image_prepare(struct next_image *next, bool unfit, char *const *variables, char *extra);
void next_image_release(const struct next_image *next);

// Memory that is never unmapped, and so is used again. Taking it returns NULL on failure.
struct reused_space {
    void *memory;
    size_t capacity;
};
void *reused_space_take(struct reused_space *space, size_t size);

#endif
