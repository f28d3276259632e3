// petsc_loader PLUGIN ARGUMENT...: runs a plugin's main with its libraries kept out of the global
// scope, as Python does with petsc4py. Without a plugin, it probes for PETSc by a weak reference.
#include <dlfcn.h>
#include <stdio.h>

extern int PetscFinalize(void) __attribute__((weak));

int main(int argc, char **argv) {
    if (argc < 2)
        return (PetscFinalize && PetscFinalize()) || dlerror();
    void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    int (*run)(int, char **) = plugin ? dlsym(plugin, "main") : NULL;
    if (!run) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    return run(argc - 1, argv + 1);
}
