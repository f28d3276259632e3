// Finds a tool by the rules of Kokkos 3.7 and later, which Debian 12 lacks, and marks one region.
// It stands for a program that has Kokkos linked in.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile struct {
    int (*push)(const char *name);
    void (*pop)(void);
} callbacks __asm__("_ZN6Kokkos5Tools12ExperimentalL17current_callbacksE");

static void initialize(void) {
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY"), *path = getenv("KOKKOS_TOOLS_LIBS");
    if (old)
        puts("Warning: deprecated");
    if (old && path && strcmp(old, path) != 0)
        exit(1);
    path = path ? path : old;
    void *tool = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (path && !tool)
        puts("Error: Unable to load KokkosP library");
    if (tool) {
        callbacks.push = dlsym(tool, "kokkosp_push_profile_region");
        callbacks.pop = dlsym(tool, "kokkosp_pop_profile_region");
    }
}

int main(int count, char **words) {
    if (count > 1 && !strcmp(words[1], "own_callback"))
        callbacks.push = puts;
    if (count > 1 && !strcmp(words[1], "ask"))
        puts(getenv("KOKKOS_TOOLS_LIBS") ? "a tool" : "no tool");
    initialize();
    if (callbacks.push)
        callbacks.push("region");
    if (callbacks.pop)
        callbacks.pop();
    return 0;
}
