// hanging MODE: never ends. It prints its pid and rank, and the monotonic time, as it is about to
// hang.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define FRAME __attribute__((noinline))

static volatile int forever = 1;
static volatile double sink;
static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both;
static int rank;

static void announce(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%d %d %.6f\n", getpid(), rank, (double)now.tv_sec + 1e-9 * (double)now.tv_nsec);
    fflush(stdout);
}

FRAME static void parse(void) {
    for (int i = 0; i < 1000; i++)
        sink += i;
}

FRAME static void set_up(void) {
    for (int i = 0; i < 50000; i++)
        parse();
}

FRAME static void read_restart(void) {
    while (forever) {
        parse();
        for (int i = 0; i < 1000; i++)
            sink += i;
    }
}

FRAME static void take_both(int first) {
    pthread_mutex_lock(&locks[first]);
    pthread_barrier_wait(&both);
    pthread_mutex_lock(&locks[!first]);
    sink++;
}

static void *worker(void *takes) {
    if (takes)
        take_both(1);
    return NULL;
}

#ifdef WITH_MPI
FRAME static void exchange(void) {
    int value;
    MPI_Recv(&value, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sink += value;
}

FRAME static void poll_for_news(void) {
    int value, done = 0;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, !rank, 0, MPI_COMM_WORLD, &request);
    while (!done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

FRAME static void residual(void) {
    int value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    sink += value;
}

static void hang_in_mpi(const char *mode) {
    if (!strcmp(mode, "receive"))
        exchange();
    else if (rank != 1)
        residual();
    else if (!strcmp(mode, "mismatch"))
        MPI_Barrier(MPI_COMM_WORLD);
    else if (!strcmp(mode, "poll"))
        poll_for_news();
}
#endif

int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    residual();
#endif
    set_up();
    announce();
#ifdef WITH_MPI
    hang_in_mpi(mode);
#endif
    if (!strcmp(mode, "locks")) {
        pthread_t thread;
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
        pthread_barrier_init(&both, NULL, 2);
        pthread_create(&thread, NULL, worker, locks);
        take_both(0);
    }
    read_restart();
    return (int)sink;
}
