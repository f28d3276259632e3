// plugin_runner [HOW LIBRARY]...: loads each library and runs its main, if it has one. The letters
// of HOW: global, now (else lazy), deep binding, and unload it at once instead.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *how = argv[i];
        void *library = dlopen(argv[i + 1], (strchr(how, 'g') ? RTLD_GLOBAL : RTLD_LOCAL) |
                                                (strchr(how, 'n') ? RTLD_NOW : RTLD_LAZY) |
                                                (strchr(how, 'd') ? RTLD_DEEPBIND : 0));
        if (!library) {
            puts(dlerror());
            continue;
        }
        int (*run)(int, char **) = dlsym(library, "main");
        if (strchr(how, 'u'))
            dlclose(library);
        else if (run && run(1, argv + i + 1) != 0)
            return 1;
    }
}
