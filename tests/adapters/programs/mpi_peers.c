// Sends through every kind of communicator and request. Each message carries its sender's world
// rank, and its receiver writes "FROM TO SIZE COUNT": an account that translates no rank.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST = 3000, // integers
    THREADS = 3,
    SELF_MESSAGES = 20000
};

static int me, size;
static int mine[LONGEST];
static FILE *account;

static void note(const int *got, const MPI_Status *status) {
    int bytes;
    MPI_Get_count(status, MPI_BYTE, &bytes);
    if (status->MPI_SOURCE != MPI_PROC_NULL)
        fprintf(account, "%d %d %d 1\n", bytes ? got[0] : status->MPI_TAG, me, bytes);
}

// The lengths differ by rank, so that no two pairs can be mistaken for each other.
static void exchange(MPI_Comm comm, int to, int from, int length) {
    int got[LONGEST];
    MPI_Status status;
    MPI_Sendrecv(mine, length ? length + me : 0, MPI_INT, to, me, got, LONGEST, MPI_INT, from,
                 MPI_ANY_TAG, comm, &status);
    note(got, &status);
}

static void neighbours(MPI_Comm comm, int *next, int *previous) {
    int rank, count;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &count);
    *next = (rank + 1) % count;
    *previous = (rank + count - 1) % count;
}

static void ring(MPI_Comm comm, int length) {
    int next, previous;
    neighbours(comm, &next, &previous);
    exchange(comm, next, previous, length);
}

// Each new communicator is likely to get the handle of the last, with its ranks in another order.
static void reused_handles(void) {
    for (int turn = 0; turn < 6; turn++) {
        MPI_Comm split, copy;
        MPI_Comm_split(MPI_COMM_WORLD, turn == 5 && me == 1, turn % 2 ? -me : (me + turn) % size,
                       &split);
        MPI_Request request = MPI_REQUEST_NULL;
        if (turn == 3)
            MPI_Comm_idup(split, &copy, &request);
        else
            MPI_Comm_dup(split, &copy);
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
        ring(split, 10 + turn);
        ring(copy, 100 + turn);
        (turn == 2 ? PMPI_Comm_free : MPI_Comm_free)(&copy);
        MPI_Comm_free(&split);
    }
}

static void line_with_ends(void) {
    MPI_Comm reversed, line;
    int from, to;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &reversed);
    MPI_Cart_create(reversed, 1, &size, (int[]){0}, 1, &line);
    MPI_Cart_shift(line, 0, 1, &from, &to);
    exchange(line, to, from, 200);
    MPI_Comm_free(&line);
    MPI_Comm_free(&reversed);
}

// Rank 1 against ranks 0 and 2.
static void between_groups(void) {
    MPI_Comm half, inter, merged;
    MPI_Comm_split(MPI_COMM_WORLD, me % 2, me, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - me % 2, 77, &inter);
    for (int peer = 0; peer < 1 + me % 2; peer++)
        exchange(inter, peer, peer, 300);
    MPI_Intercomm_merge(inter, me % 2, &merged);
    ring(merged, 400);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

static void requests(void) {
    MPI_Comm comm;
    MPI_Request request[3];
    MPI_Status status[3];
    MPI_Datatype pairs;
    int next, previous, got[LONGEST];
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &comm);
    neighbours(comm, &next, &previous);
    MPI_Type_vector(5, 2, 3, MPI_INT, &pairs);
    MPI_Type_commit(&pairs);
    MPI_Irecv(got, LONGEST, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request[0]);
    MPI_Issend(mine, 3 + me, pairs, next, 0, comm, &request[1]);
    MPI_Isend(mine, 9, MPI_INT, MPI_PROC_NULL, 0, comm, &request[2]);
    MPI_Waitall(3, request, status);
    note(got, status);
    MPI_Recv_init(got, LONGEST, MPI_INT, previous, 0, comm, &request[0]);
    MPI_Send_init(mine, 2000 + me, MPI_INT, next, 0, comm, &request[1]);
    MPI_Send_init(mine, 9, MPI_INT, MPI_PROC_NULL, 0, comm, &request[2]);
    MPI_Comm_free(&comm); // the requests outlive it
    for (int turn = 0; turn < 3; turn++) {
        MPI_Startall(2, request);
        MPI_Start(&request[2]);
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it knows no persistent requests
        MPI_Waitall(3, request, status);
        note(got, status);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&request[i]);
    MPI_Type_free(&pairs);
    got[0] = me;
    neighbours(MPI_COMM_WORLD, &next, &previous);
    MPI_Sendrecv_replace(got, 1, MPI_INT, next, 0, previous, 0, MPI_COMM_WORLD, status);
    note(got, status);
}

// To itself, so that no thread waits for another rank's.
static void *talk_alone(void *comm) {
    int got;
    for (int i = 0; i < SELF_MESSAGES; i++)
        MPI_Sendrecv(mine, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, *(MPI_Comm *)comm,
                     MPI_STATUS_IGNORE);
    fprintf(account, "%d %d 4 %d\n", got, me, SELF_MESSAGES);
    return NULL;
}

static void threads(void) {
    MPI_Comm comms[THREADS];
    pthread_t ids[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, talk_alone, &comms[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static MPI_Comm doomed;

static void *send_on_doomed(void *unused) {
    MPI_Ssend(mine, 1, MPI_INT, 0, 0, doomed);
    return unused;
}

// A pending call outlives its communicator. Writes no account.
static void free_during_a_call(void) {
    pthread_t sender;
    MPI_Message message;
    int got;
    MPI_Comm_dup(MPI_COMM_SELF, &doomed);
    MPI_Comm copy = doomed;
    pthread_create(&sender, NULL, send_on_doomed, NULL);
    MPI_Mprobe(0, 0, copy, &message, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
    MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    pthread_join(sender, NULL);
}

int main(int argc, char **argv) {
    int level;
    char name[32];
    MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    snprintf(name, sizeof name, "received.%d", me);
    if (!(account = fopen(name, "w")))
        return 1;
    mine[0] = me;
    ring(MPI_COMM_WORLD, 0);
    ring(MPI_COMM_SELF, 1);
    if (argc > 1 && !strcmp(argv[1], "free")) {
        free_during_a_call();
    } else if (argc > 1) {
        threads();
    } else {
        reused_handles();
        line_with_ends();
        between_groups();
        requests();
        MPI_Bcast(&level, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    fclose(account);
    return MPI_Finalize();
}
