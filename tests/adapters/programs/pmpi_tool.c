// A profiling tool, which prints how many reductions it saw. It passes calls to their PMPI twins,
// or with BY_NAME="MPI_" or "PMPI_" to the next function of that name, as Darshan does.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef BY_NAME
#define NEXT(name) ((__typeof__(MPI_##name) *)dlsym(RTLD_NEXT, BY_NAME #name))
#else
#define NEXT(name) PMPI_##name
#endif

static int reductions;

__attribute__((destructor)) static void report(void) {
    if (reductions)
        printf("the tool saw %d\n", reductions);
}

#ifdef FORTRAN
void pmpi_allreduce_(void *, void *, int *, int *, int *, int *, int *);

void mpi_allreduce_(void *in, void *out, int *count, int *type, int *op, int *comm, int *error) {
    reductions++;
    pmpi_allreduce_(in, out, count, type, op, comm, error);
}
#else
int MPI_Init(int *argc, char ***argv) {
    return NEXT(Init)(argc, argv);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    reductions++;
    return NEXT(Allreduce)(in, out, count, type, op, comm);
}

// This barrier is not the program's.
int MPI_Finalize(void) {
    NEXT(Barrier)(MPI_COMM_WORLD);
    return NEXT(Finalize)();
}
#endif
