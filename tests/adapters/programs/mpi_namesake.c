// A plugin, with or without MPI, one of whose functions has a name from MPI's Fortran bindings.
#ifdef WITH_MPI
#include <mpi.h>
#endif

int mpi_wait_(long first, long second, long third) {
    return (int)(first + second + third);
}

int main(void) {
#ifdef WITH_MPI
    MPI_Init(0, 0);
#endif
    int sum = mpi_wait_(1, 2, 3);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return sum != 6;
}
