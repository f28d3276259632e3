// python_host LIBRARY SOURCE: loads a libpython privately, runs the source, and does both again.
#include <dlfcn.h>
#include <stdio.h>

static volatile int failures;

__attribute__((noinline)) static void run_python(void *library, const char *source) {
    void (*begin)(void) = dlsym(library, "Py_Initialize"),
         (*end)(void) = dlsym(library, "Py_Finalize");
    int (*run)(const char *) = dlsym(library, "PyRun_SimpleString");
    begin();
    failures += run(source) != 0;
    end();
}

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 2;
    }
    run_python(library, argv[2]);
    run_python(library, argv[2]);
    dlclose(library);
    return failures;
}
