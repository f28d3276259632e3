// generate_run DIRECTORY RANKS PATHS [FIRST]: writes the run directory of a ten-minute MPI job in
// which one rank is late. Prints for each rank its number, its samples, and its nanoseconds of CPU
// time, in refine_mesh and in MPI. Each rank R from FIRST on has a second source, by which
// refine_mesh stores R + 1 KiB in 3 blocks, and the last plain function 2 KiB in 1. Every rank has
// a heap, in which refine_mesh holds 1 MiB, and on the late rank grows to 8. With --killed first,
// the job is killed after the others have waited two minutes for that rank.
#include "rank.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FEWEST_PATHS = 10,
    MOST = 10000000
};

// As on the shared filesystem that so large a job would use.
struct process this_process;
struct settings settings = {.backing = BACKING_SNAPSHOT, .snapshot_interval_ns = UINT32_MAX};

static bool write_in_child(const struct job *job, uint32_t rank) {
    pid_t child = fork();
    if (child == 0) {
        struct rank_totals totals = rank_write(job, rank);
        printf("%u %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", rank, totals.samples,
               totals.cpu_ns, totals.late_ns, totals.mpi_ns);
        exit(0);
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
    bool killed = argc > 1 && !strcmp(argv[1], "--killed");
    argc -= killed;
    argv += killed;
    long ranks = argc == 4 || argc == 5 ? strtol(argv[2], NULL, 10) : 0;
    long paths = argc == 4 || argc == 5 ? strtol(argv[3], NULL, 10) : 0;
    if (ranks < 1 || ranks > MOST || paths < FEWEST_PATHS || paths > MOST) {
        fputs("usage: generate_run [--killed] DIRECTORY RANKS PATHS [FIRST] (at least 10 paths)\n",
              stderr);
        return 2;
    }
    if (mkdir(argv[1], 0777) != 0) {
        perror(argv[1]);
        return 2;
    }
    settings.directory = argv[1];
    static struct job job;
    job = job_invent((uint32_t)ranks, (uint32_t)paths);
    job.killed = killed;
    job.first_storing_rank = argc == 5 ? (uint32_t)strtol(argv[4], NULL, 10) : job.ranks;
    for (uint32_t rank = 0; rank < job.ranks; rank++)
        if (!write_in_child(&job, rank))
            return 1;
    return 0;
}
