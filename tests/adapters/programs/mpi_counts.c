// Makes MPI calls with known counts, on two ranks. The argument names the scenario.
#include <mpi.h>
#include <nestprof.h>
#include <pthread.h>
#include <setjmp.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL
#define TIMED(function) (nestprof_begin(#function), function(), nestprof_end(#function))

static int rank, other;
static double out[64], in[64];
static const int counts[] = {2, 3}, places[] = {0, 8};

static __attribute__((noinline)) void point_to_point(void) {
    MPI_Request requests[2];
    if (rank == 0)
        MPI_Send(out, 5, MPI_DOUBLE, 1, 0, WORLD);
    else
        MPI_Recv(in, 64, MPI_DOUBLE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ssend(out, 5, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD);
    // The second type gets the freed handle of the first, with another size.
    for (int blocks = 2; blocks <= 3; blocks++) {
        MPI_Datatype strided;
        MPI_Type_vector(blocks, 1, 4, MPI_DOUBLE, &strided);
        MPI_Type_commit(&strided);
        MPI_Irecv(in, 64, MPI_DOUBLE, other, 0, WORLD, &requests[0]);
        MPI_Isend(out, 1, strided, other, 0, WORLD, &requests[1]);
        MPI_Type_free(&strided);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
    MPI_Sendrecv(out, 0, MPI_INT, other, 0, in, 9, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
}

static void persistent(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Pcontrol(0);
    MPI_Send_init(out, 3, MPI_INT, other, 0, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    MPI_Pcontrol(2);
    MPI_Barrier(WORLD);
    MPI_Pcontrol(1);
    MPI_Recv_init(in, 3, MPI_INT, other, 0, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests
    MPI_Waitall(2, requests, statuses);
    MPI_Start(&requests[1]);
    MPI_Start(&requests[0]);
    MPI_Waitall(2, requests, statuses);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void rooted(void) {
    MPI_Bcast(out, 7, MPI_INT, 1, WORLD);
    MPI_Reduce(rank ? out : MPI_IN_PLACE, in, 3, MPI_DOUBLE, MPI_SUM, 0, WORLD);
    if (rank == 0) {
        MPI_Gather(MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, 0, WORLD);
        MPI_Gatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, places, MPI_INT, 0, WORLD);
        MPI_Scatter(out, 2, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 0, WORLD);
        MPI_Scatterv(out, counts, places, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    } else {
        MPI_Gather(out, 2, MPI_INT, NULL, 99, NO_TYPE, 0, WORLD);
        MPI_Gatherv(out, 3, MPI_INT, NULL, NULL, NULL, NO_TYPE, 0, WORLD);
        MPI_Scatter(NULL, 99, NO_TYPE, in, 2, MPI_INT, 0, WORLD);
        MPI_Scatterv(NULL, NULL, NULL, NO_TYPE, in, 3, MPI_INT, 0, WORLD);
    }
}

static void everyone(void) {
    const int twos[] = {2, 2}, byte_places[] = {0, 64};
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    types[rank] = MPI_DOUBLE;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, in, 4, MPI_DOUBLE, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 99, NO_TYPE, in, 3, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, NO_TYPE, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 99, NO_TYPE, in, 3, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, twos, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, twos, byte_places, types, in, twos, byte_places, types, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 3, MPI_INT, MPI_SUM, WORLD);
}

static void communicators(void) {
    MPI_Comm ring, graph, inter;
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, ring);
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &graph);
    MPI_Neighbor_alltoallv(out, counts, places, MPI_INT, in, counts, places, MPI_INT, graph);
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &inter);
    MPI_Bcast(out, 5, MPI_INT, rank ? 0 : MPI_ROOT, inter);
    MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, rank ? 0 : MPI_ROOT, inter);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&graph);
    MPI_Comm_free(&ring);
}

static void windows_and_files(void) {
    MPI_Win window;
    MPI_File file;
    void *memory;
    MPI_Win_allocate(512, 8, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 2, MPI_DOUBLE, other, 0, 2, MPI_DOUBLE, window);
    MPI_Get(in, 3, MPI_DOUBLE, other, 8, 3, MPI_DOUBLE, window);
    MPI_Fetch_and_op(out, in + 8, MPI_INT, other, 16, MPI_SUM, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)80 * rank, out, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_read(file, in, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void *exchange(void *tag) {
    int number = *(int *)tag, sent = 0, received;
    for (int i = 0; i < 20; i++)
        MPI_Sendrecv(&sent, 1, MPI_INT, rank, number, &received, 1, MPI_INT, rank, number, WORLD,
                     MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void) {
    pthread_t workers[3];
    int tags[3] = {0, 1, 2};
    for (int i = 0; i < 3; i++)
        pthread_create(&workers[i], NULL, exchange, &tags[i]);
    for (int i = 0; i < 3; i++)
        pthread_join(workers[i], NULL);
}

static void timed_sum(void *from, void *into, int *count, MPI_Datatype *type) {
    (void)from, (void)into, (void)count, (void)type;
    nestprof_begin("operator");
    nestprof_end("operator");
}

static void slow_sum(void *from, void *into, int *count, MPI_Datatype *type) {
    (void)from, (void)into, (void)count, (void)type;
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4;)
        ;
}

static void slow_reduction(void) {
    MPI_Op operation;
    MPI_Op_create(slow_sum, 1, &operation);
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, operation, WORLD);
    MPI_Op_free(&operation);
}

static void callback(void) {
    MPI_Op operation;
    MPI_Op_create(timed_sum, 1, &operation);
    MPI_Allreduce(out, in, 1, MPI_DOUBLE, operation, WORLD);
    MPI_Op_free(&operation);
    nestprof_count("bytes", 1000);
}

static jmp_buf recovery;

static void jump_out(MPI_Comm *comm, int *error, ...) {
    (void)comm, (void)error;
    longjmp(recovery, 1);
}

static __attribute__((noinline)) void deeper_barrier(void) {
    volatile char room[512] = {0};
    MPI_Barrier(WORLD);
    room[0]++;
}

static void errors(void) {
    MPI_Errhandler handler;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Ssend(out, 1, NO_TYPE, other, 0, WORLD);
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(recovery))
        MPI_Send(out, 1, MPI_INT, 99, 0, WORLD);
    deeper_barrier();
    if (!setjmp(recovery))
        MPI_Send(out, 1, MPI_INT, 99, 0, WORLD);
    TIMED(deeper_barrier);
}

int main(int argc, char **argv) {
    const char *scenario = argc > 1 ? argv[1] : "";
    int provided;
    if (strcmp(scenario, "threads") == 0)
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    if (strcmp(scenario, "threads") == 0) {
        TIMED(threads);
    } else if (strcmp(scenario, "slow") == 0) {
        TIMED(slow_reduction);
    } else if (strcmp(scenario, "abort") == 0) {
        MPI_Barrier(WORLD);
        MPI_Abort(WORLD, 7);
    } else {
        TIMED(point_to_point);
        TIMED(persistent);
        TIMED(rooted);
        TIMED(everyone);
        TIMED(communicators);
        TIMED(windows_and_files);
        TIMED(callback);
        TIMED(errors);
    }
    MPI_Finalize();
}
