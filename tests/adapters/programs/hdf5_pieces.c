// Each rank writes a column with parallel HDF5's independent transfers, so in 8-byte pieces.
#include <hdf5.h>

enum {
    ROWS = 300000
};

static double values[ROWS];

static __attribute__((noinline)) int dump_column(hid_t file, int rank, int ranks) {
    hsize_t whole[] = {ROWS, (hsize_t)ranks}, start[] = {0, (hsize_t)rank}, own[] = {ROWS, 1};
    hid_t in_file = H5Screate_simple(2, whole, NULL), in_memory = H5Screate_simple(2, own, NULL);
    hid_t set =
        H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, own, NULL);
    return H5Dwrite(set, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values) < 0 ||
           H5Dclose(set) < 0;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("columns.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    int failed = dump_column(file, rank, ranks);
    H5Fclose(file);
    MPI_Finalize();
    return failed;
}
