#include "launch/process/group_probe.h"

#include "base/clock.h"
#include "base/process_file.h"
#include "launch/process/descriptors.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GRACE_NS = 20 * 1000 * 1000, // batch systems signal a job's processes one by one
    ANSWER_TIMEOUT_MS = 2000,
    DOUBT_SECONDS = 2,
    NO_SENDER = -1
};

// A signal sent to nestprof by name must miss the probe, or it would not be passed on.
static void change_name(void) {
    static const char name[] = "signal-witness";
    prctl(PR_SET_NAME, name);
    AUTO(buffer_free) struct buffer line = process_file(PROCESS_SELF, "cmdline");
    memset(program_invocation_name, 0, line.size);
    snprintf(program_invocation_name, line.size, "%s", name);
}

static pid_t sender_of(int number) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, number);
    siginfo_t signal;
    const struct timespec grace = {.tv_nsec = GRACE_NS};
    return sigtimedwait(&wanted, &signal, &grace) == number ? signal.si_pid : NO_SENDER;
}

static _Noreturn void answer_questions(int socket) {
    change_name();
    for (int number; read(socket, &number, sizeof number) == sizeof number;) {
        pid_t sender = sender_of(number);
        if (write(socket, &sender, sizeof sender) != sizeof sender)
            break;
    }
    _exit(0);
}

struct group_probe group_probe_start(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct group_probe){0};
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        descriptors_release_all();
        answer_questions(ends[1]);
    }
    close(ends[1]);
    if (pid > 0)
        return (struct group_probe){.pid = pid, .socket = ends[0]};
    close(ends[0]);
    return (struct group_probe){0};
}

bool group_probe_may_have_missed(const struct group_probe *probe, int number) {
    return !probe->pid || clock_ns(CLOCK_MONOTONIC) < probe->doubtful_until[number];
}

bool group_probe_saw(struct group_probe *probe, const siginfo_t *signal) {
    struct pollfd answer = {.fd = probe->socket, .events = POLLIN};
    pid_t sender;
    if (probe->pid && send(probe->socket, &signal->si_signo, sizeof(int), MSG_NOSIGNAL) > 0 &&
        poll(&answer, 1, ANSWER_TIMEOUT_MS) == 1 &&
        read(probe->socket, &sender, sizeof sender) == sizeof sender) {
        if (sender != NO_SENDER)
            probe->doubtful_until[signal->si_signo] =
                clock_ns(CLOCK_MONOTONIC) + DOUBT_SECONDS * NS_PER_SECOND;
        return sender == signal->si_pid;
    }
    group_probe_stop(probe);
    return signal->si_code == SI_KERNEL;
}

void group_probe_stop(struct group_probe *probe) {
    if (!probe->pid)
        return;
    close(probe->socket);
    if (waitpid(probe->pid, NULL, WNOHANG) == 0) { // once reaped, the pid may be another's
        kill(probe->pid, SIGKILL);
        waitpid(probe->pid, NULL, 0);
    }
    probe->pid = 0;
}
