/* spawner once|twice|multiple: spawns two ranks, so many times or by MPI_Comm_spawn_multiple.
 * Each rank prints its world, its rank there, and the seconds that it worked. */
#include "burn.h"

#include <mpi.h>
#include <stdio.h>
#include <string.h>

static __attribute__((noinline)) void work(const char *world, double seconds) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    printf("%s %d %.6f\n", world, rank, burn(seconds * (rank + 1)));
    fflush(stdout);
}

static void part_from(MPI_Comm *other) {
    MPI_Barrier(*other);
    MPI_Comm_disconnect(other);
}

static void spawn(char *program, char *world) {
    MPI_Comm children;
    MPI_Comm_spawn(program, (char *[]){world, NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    part_from(&children);
}

static void spawn_multiple(char *program) {
    MPI_Comm children;
    char *words[] = {"1", NULL};
    MPI_Comm_spawn_multiple(2, (char *[]){program, program}, (char **[]){words, words},
                            (int[]){1, 1}, (MPI_Info[]){MPI_INFO_NULL, MPI_INFO_NULL}, 0,
                            MPI_COMM_WORLD, &children, MPI_ERRCODES_IGNORE);
    part_from(&children);
}

int main(int argc, char **argv) {
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        work(argv[1], strcmp(argv[1], "1") ? 0.05 : 0.15);
        part_from(&parent);
        return MPI_Finalize();
    }
    work("0", 0.1);
    if (strcmp(argv[1], "multiple") == 0)
        spawn_multiple(argv[0]);
    else
        spawn(argv[0], "1");
    if (strcmp(argv[1], "twice") == 0)
        spawn(argv[0], "2");
    return MPI_Finalize();
}
