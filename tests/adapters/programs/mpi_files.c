// Reads and writes known amounts with MPI-IO, on two ranks.
#include <mpi.h>
#include <stdio.h>

static double values[1000];
static int rank;

static MPI_File opened(const char *name) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    return file;
}

// One place in the code, for whichever file.
static __attribute__((noinline)) void write_pieces(MPI_File file, int count) {
    for (int i = 0; i < count; i++)
        if (MPI_File_write_at(file, 16 * i + 8 * rank, values, 1, MPI_DOUBLE, MPI_STATUS_IGNORE))
            MPI_Abort(MPI_COMM_WORLD, 1);
}

static __attribute__((noinline)) void read_back(MPI_File file) {
    MPI_File_read_at_all_begin(file, 0, values, 100, MPI_DOUBLE);
    if (MPI_File_read_at_all_end(file, values, MPI_STATUS_IGNORE))
        MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File first = opened("./first"), second = opened("the second");
    write_pieces(first, 100);
    write_pieces(second, 7);
    read_back(first);
    MPI_File_close(&first);
    MPI_File_close(&second);
    for (int step = 0; step < 20; step++) {
        char name[32];
        snprintf(name, sizeof name, "step%d", step);
        MPI_File file = opened(name);
        write_pieces(file, 1);
        MPI_File_close(&file);
    }
    return MPI_Finalize();
}
