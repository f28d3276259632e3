#include "launch/process/relay.h"

#include "base/clock.h"
#include "launch/process/process_tree.h"
#include "rundir/files/inventory.h"
#include "rundir/files/liveness.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WAKER_PAUSE_US = 20 * 1000,
    JUST_ENDED_SECONDS = 3 // any longer, and the pid may have been used again
};

enum sender {
    OUTSIDER,
    FAMILY, // the program or a descendant, which takes us for the caller
    ORPHAN  // takes us for process 1, or whoever else would have adopted it
};

struct relay relay_start(const char *directory) {
    return (struct relay){
        .caller = getppid(), .directory = directory, .probe = group_probe_start()};
}

// A sender such as /bin/kill is often gone before its signal is read, but has left its record.
static bool just_ended_in_run(const char *directory, pid_t pid) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    AUTO(inventory_free) struct inventory inventory;
    struct error ignored;
    inventory_take(&inventory, directory, &ignored);
    bool found = false;
    for (size_t i = 0; i < inventory.images.count && !found; i++) {
        const struct arena_header *header = &inventory.images.items[i].header;
        found = header->pid == pid && is_this_host(header->host) && header->end_ns &&
                header->end_ns / NS_PER_SECOND + JUST_ENDED_SECONDS >= now / NS_PER_SECOND;
    }
    return found;
}

static enum sender identify(const struct relay *relay, const siginfo_t *signal) {
    if (signal->si_code != SI_USER && signal->si_code != SI_QUEUE && signal->si_code != SI_TKILL)
        return OUTSIDER;
    for (pid_t pid = signal->si_pid; pid > 0 && pid != relay->caller;) {
        if (pid == relay->program)
            return FAMILY;
        struct process_status status = process_status_of(pid);
        if (!status.state)
            return just_ended_in_run(relay->directory, pid) ? FAMILY : OUTSIDER;
        if (status.parent == getpid())
            return ORPHAN;
        pid = status.parent;
    }
    return OUTSIDER;
}

// As opposed to news of our children, the timers of a profiler that is measuring us, the waker's
// call, or the SIGPIPE and SIGXFSZ of our own failed writes.
static bool is_for_others(const struct relay *relay, const siginfo_t *signal) {
    if (signal->si_code == SI_USER &&
        (signal->si_pid == getpid() || (relay->waker && signal->si_pid == relay->waker)))
        return false;
    return signal->si_code != SI_TIMER &&
           (signal->si_signo != SIGCHLD || signal->si_code <= SI_USER);
}

static void send_to(pid_t pid, const siginfo_t *signal) {
    if (signal->si_code == SI_QUEUE)
        sigqueue(pid, signal->si_signo, signal->si_value);
    else
        kill(pid, signal->si_signo);
}

void relay_pass_on(struct relay *relay, const siginfo_t *signal) {
    if (!is_for_others(relay, signal))
        return;
    enum sender sender = identify(relay, signal); // first, since the probe takes its time
    if (relay->program_ended && sender != FAMILY)
        return;
    if (group_probe_saw(&relay->probe, signal)) {
        if (!relay->program_ended && getpgid(relay->program) != getpgrp())
            send_to(relay->program, signal);
    } else if (sender == OUTSIDER) {
        send_to(relay->program, signal);
    } else if (sender == FAMILY && relay->caller && getppid() == relay->caller &&
               !group_probe_may_have_missed(&relay->probe, signal->si_signo)) {
        send_to(relay->caller, signal);
    }
}

void take_default_action(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static _Noreturn void wake_with_program(pid_t launcher, pid_t program) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == launcher) {
        usleep(WAKER_PAUSE_US);
        char state = process_status_of(program).state;
        if (state != 'T' && state != 't') // the second under a debugger
            kill(launcher, SIGCONT);
    }
    _exit(0);
}

// A program that does job control has left our group. `fg` gives the terminal to ours, and it must
// be the program's again before that is continued.
static void return_terminal(pid_t program) {
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return;
    pid_t group = getpgid(program);
    if (group > 0 && group != getpgrp() && tcgetpgrp(terminal) == getpgrp())
        tcsetpgrp(terminal, group);
    close(terminal);
}

void relay_stop(struct relay *relay, int number) {
    // Whoever continues or kills just the program does not know of us, so a waker watches for it.
    pid_t launcher = getpid(), waker = fork();
    if (waker == 0)
        wake_with_program(launcher, relay->program);
    if (waker < 0 && number == SIGSTOP)
        return;
    take_default_action(number);
    return_terminal(relay->program);
    if (waker < 0)
        return;
    relay->waker = waker;
    kill(waker, SIGKILL);
    waitpid(waker, NULL, 0);
}

void relay_finish(struct relay *relay) {
    relay->program_ended = true;
    sigset_t all;
    sigfillset(&all);
    siginfo_t signal;
    // One round of the numbers' worth at most: an orphan may never stop sending.
    for (int i = 0; i < NSIG && sigtimedwait(&all, &signal, &(struct timespec){0}) > 0; i++)
        relay_pass_on(relay, &signal);
    group_probe_stop(&relay->probe);
}
