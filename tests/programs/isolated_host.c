/* isolated_host deep|namespace now|lazy LIBRARY FUNCTION: loads the library twice, and calls it. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>

const char *whose(void) {
    return "host";
}

static void load_and_call(char **words) {
    int mode = strcmp(words[2], "lazy") ? RTLD_NOW : RTLD_LAZY;
    void *library = strcmp(words[1], "deep") ? dlmopen(LM_ID_NEWLM, words[3], mode)
                                             : dlopen(words[3], mode | RTLD_DEEPBIND);
    CHECK(library && !dlerror());
    CHECK(!dlsym(library, "absent") && strstr(dlerror(), "absent"));
    CHECK(dlsym(RTLD_NEXT, "pthread_create") == dlsym(RTLD_DEFAULT, "pthread_create"));
    ((void (*)(void))dlsym(library, words[4]))();
    CHECK(dlclose(library) == 0);
}

int main(int argc, char **argv) {
    CHECK(argc == 5);
    load_and_call(argv);
    load_and_call(argv);
    return 0;
}
