// Polls three million times from one place. One of the calls takes long, off the CPU. Prints the
// seconds of the whole loop and of that call.
#include "burn.h"

#include <mpi.h>
#include <nestprof.h>
#include <stdio.h>
#include <unistd.h>

enum {
    POLLS = 3000000,
    SLOW_POLL = 2000000
};

static double slow_seconds;

static int query_slowly(void *state, MPI_Status *status) {
    (void)state, (void)status;
    double start = wall_seconds();
    usleep(300000);
    slow_seconds += wall_seconds() - start;
    return MPI_SUCCESS;
}

static int release(void *state) {
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete) {
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    MPI_Request request;
    MPI_Status status;
    int done;
    MPI_Init(&argc, &argv);
    MPI_Grequest_start(query_slowly, release, cancel, NULL, &request);
    NESTPROF_SCOPE("loop");
    double start = wall_seconds(), paused = 0;
    for (int i = 0; i < POLLS; i++) {
        if (i == SLOW_POLL)
            MPI_Grequest_complete(request);
        if (i == SLOW_POLL / 2) {
            paused = wall_seconds();
            usleep(300000);
            paused = wall_seconds() - paused;
        }
        MPI_Test(&request, &done, &status);
    }
    printf("%f %f\n", wall_seconds() - start - paused, slow_seconds);
    MPI_Finalize();
}
