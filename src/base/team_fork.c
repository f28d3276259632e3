#include "base/team_fork.h"

#include "base/progress.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_MEMBERS = 8 // each takes memory, and a login node is shared
};

struct forks {
    struct team team;
    struct link {
        int socket;
        pid_t pid;
    } links[]; // by the index of the member at the other end
};

static struct link *link_to(struct team *team, uint32_t member) {
    return &((struct forks *)team)->links[member];
}

static bool carry(int socket, char *bytes, size_t size, bool sending) {
    while (size) {
        ssize_t done =
            sending ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        bytes += done;
        size -= (size_t)done;
    }
    return true;
}

static bool send_bytes(struct team *team, uint32_t to, const void *bytes, size_t size) {
    return carry(link_to(team, to)->socket, (char *)bytes, size, true);
}

static bool receive_bytes(struct team *team, uint32_t from, void *bytes, size_t size) {
    return carry(link_to(team, from)->socket, bytes, size, false);
}

static bool broadcast_bytes(struct team *team, void *bytes, size_t size) {
    if (!team_leads(team))
        return receive_bytes(team, 0, bytes, size);
    for (uint32_t to = 1; to < team->size; to++)
        if (!send_bytes(team, to, bytes, size))
            return false;
    return true;
}

static void leave(struct team *team) {
    if (!team_leads(team))
        _exit(0);
    for (uint32_t member = 1; member < team->size; member++)
        close(link_to(team, member)->socket);
    for (uint32_t member = 1; member < team->size; member++)
        while (waitpid(link_to(team, member)->pid, NULL, 0) < 0 && errno == EINTR)
            ;
    free(team);
}

static _Noreturn void vanish(void) {
    _exit(1);
}

static void become_member(struct team *team, int socket) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    progress_listen(NULL);
    memory_on_exhaustion(vanish);
    for (uint32_t member = 1; member < team->size; member++)
        close(link_to(team, member)->socket);
    team->index = team->size;
    link_to(team, 0)->socket = socket;
}

static bool add_member(struct team *team) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = fork();
    close(ends[pid != 0]);
    if (pid == 0)
        become_member(team, ends[1]);
    else if (pid > 0)
        *link_to(team, team->size++) = (struct link){ends[0], pid};
    else
        close(ends[0]);
    return pid > 0;
}

struct team *team_fork(size_t most) {
    size_t size = most < MOST_MEMBERS ? most : MOST_MEMBERS;
    cpu_set_t cores;
    if (size > 1 && !sched_getaffinity(0, sizeof cores, &cores) && (size_t)CPU_COUNT(&cores) < size)
        size = (size_t)CPU_COUNT(&cores);
    if (size <= 1)
        return team_alone();
    struct team *team = allocate(1, sizeof(struct forks) + size * sizeof(struct link));
    *team = (struct team){.size = 1,
                          .send = send_bytes,
                          .receive = receive_bytes,
                          .broadcast = broadcast_bytes,
                          .leave = leave};
    fflush(NULL);
    while (team->size < size && add_member(team))
        ;
    // A fork may have failed, so only now is the size known.
    team->broken = !broadcast_bytes(team, &team->size, sizeof team->size);
    return team;
}
