// Prints which names of MPI and PETSc it can find, in each way. With WITH_MPI it also calls
// MPI_Barrier in each way, and MPI_Init from a constructor.
#include <dlfcn.h>
#include <stdio.h>

#define OPTIONAL(X)                                                                                \
    X(MPI_Bcast_c)                                                                                 \
    X(MPI_Session_init)                                                                            \
    X(MPI_Psend_init)                                                                              \
    X(MPI_Isendrecv)                                                                               \
    X(MPI_Address)                                                                                 \
    X(MPI_Type_lb)                                                                                 \
    X(MPI_Init)                                                                                    \
    X(MPI_Barrier)                                                                                 \
    X(MPI_Pcontrol)                                                                                \
    X(mpi_init_)                                                                                   \
    X(mpi_send_f08ts_)                                                                             \
    X(mpi_pcontrol_)                                                                               \
    X(PetscFinalize)                                                                               \
    X(PetscLogSet)                                                                                 \
    X(PetscLogStagePush)

// Under other names, because mpi.h declares some of them.
#define DECLARE(name) extern void weak_##name(void) __asm__(#name) __attribute__((weak));
#define PROBE(name) probe(#name, weak_##name);
OPTIONAL(DECLARE)

static void *self;

static const char *look_up(void *scope, const char *name) {
    void *address = dlsym(scope, name);
    const char *error = dlerror();
    return address ? (error ? "found, with an error" : "found") : (error ? "missing" : "null");
}

static void probe(const char *name, void (*weak)(void)) {
    printf("%s: weak %s, default %s, next %s, handle %s\n", name, weak ? "found" : "missing",
           look_up(RTLD_DEFAULT, name), look_up(RTLD_NEXT, name), look_up(self, name));
}

#ifdef WITH_MPI
#include <mpi.h>

typedef int barrier(MPI_Comm);
static barrier *volatile stored = MPI_Barrier;

__attribute__((constructor)) static void start(void) {
    MPI_Init(NULL, NULL);
}

static void call_in_each_way(void) {
    void *scopes[] = {RTLD_DEFAULT, RTLD_NEXT, self};
    for (int i = 0; i < 3; i++)
        ((barrier *)dlsym(scopes[i], "MPI_Barrier"))(MPI_COMM_WORLD);
    stored(MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    PMPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
#endif

int main(int argc, char **argv) {
    (void)argc;
    puts(dlerror() ? "a stray error" : "no error");
    self = dlopen(argv[0], RTLD_LAZY | RTLD_NOLOAD) ?: dlopen(NULL, RTLD_LAZY);
    OPTIONAL(PROBE)
#ifdef WITH_MPI
    call_in_each_way();
#endif
    return 0;
}
