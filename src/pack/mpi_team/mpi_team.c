#include "pack/mpi_team/mpi_team.h"

#include <mpi.h>

enum {
    LARGEST_PIECE = 1 << 30 // MPI counts in an int
};

static int piece_at(size_t done, size_t size) {
    return size - done < LARGEST_PIECE ? (int)(size - done) : LARGEST_PIECE;
}

// An error in MPI ends the job, so none of these can fail.
static bool send_bytes(struct team *team, uint32_t to, const void *bytes, size_t size) {
    (void)team;
    for (size_t done = 0; done < size; done += LARGEST_PIECE)
        MPI_Send((const char *)bytes + done, piece_at(done, size), MPI_BYTE, (int)to, 0,
                 MPI_COMM_WORLD);
    return true;
}

static bool receive_bytes(struct team *team, uint32_t from, void *bytes, size_t size) {
    (void)team;
    for (size_t done = 0; done < size; done += LARGEST_PIECE)
        MPI_Recv((char *)bytes + done, piece_at(done, size), MPI_BYTE, (int)from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return true;
}

static bool broadcast_bytes(struct team *team, void *bytes, size_t size) {
    (void)team;
    for (size_t done = 0; done < size; done += LARGEST_PIECE)
        MPI_Bcast((char *)bytes + done, piece_at(done, size), MPI_BYTE, 0, MPI_COMM_WORLD);
    return true;
}

static void leave(struct team *team) {
    (void)team;
    MPI_Finalize();
}

mpi_team_joiner nestprof_join_mpi_team;

struct team *nestprof_join_mpi_team(void) {
    static struct team team = {
        .send = send_bytes, .receive = receive_bytes, .broadcast = broadcast_bytes, .leave = leave};
    int rank, size;
    if (MPI_Init(NULL, NULL) != MPI_SUCCESS)
        return NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    team.index = (uint32_t)rank;
    team.size = (uint32_t)size;
    return &team;
}
