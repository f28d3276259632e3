// A program that is not linked with MPI. It probes for one, or runs the main of a library.
#include <dlfcn.h>
#include <stdio.h>

extern int MPI_Initialized(int *flag) __attribute__((weak));
extern int MPI_Comm_rank(void *comm, int *rank) __attribute__((weak));
extern int MPI_Init(int *argc, char ***argv) __attribute__((weak));

int main(int argc, char **argv) {
    if (argc > 1) {
        int (*run)(int, char **) = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");
        return run(argc - 1, argv + 1);
    }
    if (MPI_Initialized || MPI_Comm_rank || (MPI_Init && MPI_Init(NULL, NULL) == 0))
        return 1;
    puts(dlerror() ? "a stray error" : "serial");
}
