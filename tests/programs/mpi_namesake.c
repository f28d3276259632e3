// A plugin without MPI, one of whose functions has a name from MPI's Fortran bindings.
int mpi_wait_(long first, long second, long third) {
    return (int)(first + second + third);
}

int main(void) {
    return mpi_wait_(1, 2, 3) != 6;
}
