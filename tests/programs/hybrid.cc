/* Two ranks of two threads that do a little of everything. Each rank prints, as a line of JSON,
 * what it measured of itself. */
#include "burn.h"

#include <fcntl.h>
#include <mpi.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline, noclone))

enum {
    STEPS = 10,
    HALO = 128, /* doubles */
    MESH_BYTES = 64 << 20,
    RECORD_BYTES = 1 << 20
};

static int rank;
static char *mesh;

APART static void build_mesh(void) {
    mesh = static_cast<char *>(malloc(MESH_BYTES));
    memset(mesh, 1, MESH_BYTES);
}

APART static double relax(void) {
    double seconds = 0;
#pragma omp parallel num_threads(2) reduction(+ : seconds)
    seconds += burn(0.03);
    return seconds;
}

/* Rank 1 alone has this to do, which makes it late. */
APART static double refine(void) {
    return burn(0.08);
}

APART static double exchange(void) {
    double start = wall_seconds(), sent[HALO] = {0}, received[HALO];
    MPI_Sendrecv(sent, HALO, MPI_DOUBLE, !rank, 0, received, HALO, MPI_DOUBLE, !rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return wall_seconds() - start;
}

APART static void packed_kernel(void) {
    for (int round = 0; round < 2000000; round++)
        __asm__ volatile("xorpd %%xmm0, %%xmm0\n.rept 128\nmulpd %%xmm0, %%xmm0\n.endr" ::: "xmm0");
}

APART static double checkpoint(void) {
    double start = wall_seconds();
    int file = open(rank ? "restart.1" : "restart.0", O_WRONLY | O_CREAT | O_DSYNC, 0600);
    while (wall_seconds() - start < 0.5)
        if (pwrite(file, mesh, RECORD_BYTES, 0) != RECORD_BYTES)
            abort();
    close(file);
    return wall_seconds() - start;
}

APART static double rest(void) {
    double start = wall_seconds();
    usleep(500000);
    return wall_seconds() - start;
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    build_mesh();
    double relaxed = 0, refined = 0, exchanged = 0;
    for (int step = 0; step < STEPS; step++) {
        nvtxRangePushA("step");
        relaxed += relax();
        refined += rank == 1 ? refine() : 0;
        exchanged += exchange();
        nvtxRangePop();
    }
    packed_kernel();
    double written = checkpoint(), rested = rest();
    printf("{\"rank\": %d, \"relax\": %f, \"refine\": %f, \"exchange\": %f, \"checkpoint\": %f, "
           "\"rest\": %f}\n",
           rank, relaxed, refined, exchanged, written, rested);
    MPI_Finalize();
    return 0;
}
