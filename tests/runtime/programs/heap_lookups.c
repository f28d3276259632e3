// Finds functions by name. It prints the library of munmap, and then every library that it has.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static void *volatile sink;

__attribute__((noipa)) static void kept(void) {
    sink = malloc(8 << 20);
}

__attribute__((noipa)) static void freed_by_name(void (*release)(void *)) {
    sink = malloc(16 << 20);
    release(sink);
    sink = NULL;
}

int main(void) {
    Dl_info found;
    dladdr(dlsym(RTLD_DEFAULT, "munmap"), &found);
    puts(found.dli_fname);
    for (const struct link_map *link = dlopen(NULL, RTLD_NOW); link; link = link->l_next)
        puts(link->l_name);
    kept();
    freed_by_name((void (*)(void *))dlsym(RTLD_DEFAULT, "free"));
}
