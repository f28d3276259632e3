// Finds a tool by the rules of Kokkos 3.7 and later, which Debian 12 lacks, and marks one region.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    const char *old = getenv("KOKKOS_PROFILE_LIBRARY"), *path = getenv("KOKKOS_TOOLS_LIBS");
    if (old)
        puts("Warning: deprecated");
    if (old && path && strcmp(old, path) != 0)
        return 1;
    path = path ? path : old;
    void *tool = path ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (path && !tool)
        puts("Error: Unable to load KokkosP library");
    if (tool) {
        ((void (*)(const char *))dlsym(tool, "kokkosp_push_profile_region"))("region");
        ((void (*)(void))dlsym(tool, "kokkosp_pop_profile_region"))();
    }
    return 0;
}
