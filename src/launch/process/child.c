#include "launch/process/child.h"

#include "base/clock.h"
#include "launch/process/descriptors.h"
#include "launch/process/program.h"
#include "launch/process/relay.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LONGEST_WAIT_NS (3600 * NS_PER_SECOND)

enum {
    STRAGGLER_WAIT_MS = 250,
    WAITS_FOR_WATCHERS = 12,
    SPAWNED_WAIT_MS = 10000,
    STRAGGLER_PAUSE_US = 2000
};

struct inheritance child_prepare(void) {
    struct inheritance inheritance;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &inheritance.mask);
    // With SIGCHLD ignored, the kernel would discard the exit status.
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inheritance.on_child);
    for (int file = 0; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
    return inheritance;
}

int child_exec(const char *path, const char *const *words, const struct inheritance *inheritance) {
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->mask, NULL);
    execvp(path, (char *const *)words); // unlike execv, gives a script without "#!" to the shell
    return errno;
}

static _Noreturn void become_program(const char *path, const char *const *words,
                                     const struct inheritance *inheritance, int report) {
    int cause = child_exec(path, words, inheritance);
    _exit(write(report, &cause, sizeof cause) > 0 || cause == ENOENT ? EXIT_NOT_FOUND
                                                                     : EXIT_NOT_EXECUTABLE);
}

static int start(const char *path, const char *const *words, const struct inheritance *inheritance,
                 pid_t *pid) {
    // Where descriptors are short, a failed exec shows in the status alone.
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        report[0] = report[1] = -1;
    int on_death_of_caller = 0;
    prctl(PR_GET_PDEATHSIG, &on_death_of_caller);
    *pid = fork();
    if (*pid == 0) {
        if (on_death_of_caller == SIGKILL) // any other is passed on
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        become_program(path, words, inheritance, report[1]);
    }
    int cause = *pid < 0 ? errno : 0;
    close(report[1]);
    if (*pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(*pid, NULL, 0);
    close(report[0]);
    return cause;
}

static uint64_t timeval_ns(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000U + (uint64_t)time.tv_usec * 1000U;
}

// Collects every child that has ended or stopped. True if the program is among them.
static bool reap(struct child_outcome *outcome) {
    bool changed = false;
    struct rusage usage;
    int status;
    pid_t pid;
    while ((pid = wait4(-1, &status, WNOHANG | WUNTRACED, &usage)) > 0) {
        if (pid == outcome->pid) {
            outcome->status = status;
            changed = true;
        }
        if (WIFSTOPPED(status))
            continue;
        outcome->cpu_ns += timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
        outcome->context_switches += (uint64_t)(usage.ru_nvcsw + usage.ru_nivcsw);
        outcome->page_faults += (uint64_t)(usage.ru_minflt + usage.ru_majflt);
        uint64_t peak = (uint64_t)usage.ru_maxrss * 1024;
        if (peak > outcome->peak_memory)
            outcome->peak_memory = peak;
    }
    outcome->outlived = pid == 0;
    return changed;
}

static void supervise(struct relay *relay, struct shared_pipe pipe, struct life_watch *watch,
                      struct child_outcome *outcome) {
    sigset_t all;
    sigfillset(&all);
    for (uint64_t next_look = 0;;) {
        if (pipe.held && clock_ns(CLOCK_MONOTONIC) >= next_look) {
            shared_pipe_look(&pipe, outcome->pid);
            next_look = clock_ns(CLOCK_MONOTONIC) + SHARED_PIPE_LOOK_NS;
        }
        siginfo_t signal;
        uint64_t longest_ns = pipe.held ? SHARED_PIPE_LOOK_NS : LONGEST_WAIT_NS;
        if (life_watch_await_signal(watch, &all, &signal, longest_ns) < 0)
            continue;
        relay_pass_on(relay, &signal);
        if (!reap(outcome))
            continue;
        if (!WIFSTOPPED(outcome->status))
            return;
        relay_stop(relay, WSTOPSIG(outcome->status));
    }
}

// Helpers often end a moment after their program, above all when one signal ends them all.
static void await_stragglers(struct child_outcome *outcome, uint64_t ms) {
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + ms * 1000000;
    for (reap(outcome); outcome->outlived && clock_ns(CLOCK_MONOTONIC) < deadline; reap(outcome))
        usleep(STRAGGLER_PAUSE_US);
}

int child_run(const char *path, const char *const *words, const struct inheritance *inheritance,
              const struct destination *destination, struct life_watch *watch,
              struct watching *watching, struct child_outcome *outcome) {
    *outcome = (struct child_outcome){0};
    // Orphans become our children, so we know of them even before they have recorded anything.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct relay relay = relay_start(destination->directory);
    uint64_t started = clock_ns(CLOCK_MONOTONIC);
    int cause = start(path, words, inheritance, &outcome->pid);
    relay.program = outcome->pid;
    if (!cause) {
        struct shared_pipe pipe = descriptors_release(destination->file);
        if (watching)
            watching_start(watching);
        supervise(&relay, pipe, watch, outcome);
    }
    outcome->wall_ns = clock_ns(CLOCK_MONOTONIC) - started;
    if (watching)
        watching_stop(watching);
    relay_finish(&relay);
    await_stragglers(outcome, STRAGGLER_WAIT_MS);
    for (int i = 0; i < WAITS_FOR_WATCHERS && outcome->outlived && watcher_is_among_children(); i++)
        await_stragglers(outcome, STRAGGLER_WAIT_MS);
    // Without mpirun, nobody else waits for the ranks that the program spawned, or their daemon.
    if (outcome->outlived && !outcome->status &&
        rundir_count_ranks(destination->directory).any_spawned)
        await_stragglers(outcome, SPAWNED_WAIT_MS);
    return cause;
}

void child_outcome_record(const struct child_outcome *outcome, struct launch_record *record) {
    record->program_pid = (uint64_t)outcome->pid;
    record->wait_status = (uint64_t)outcome->status;
    record->wall_ns = outcome->wall_ns;
    record->cpu_ns = outcome->cpu_ns;
    record->peak_memory = outcome->peak_memory;
    record->context_switches = outcome->context_switches;
    record->page_faults = outcome->page_faults;
}

int child_imitate_ending(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0); // our core must not replace the program's
    take_default_action(WTERMSIG(status));
    return 128 + WTERMSIG(status); // process 1 of a container cannot signal itself
}
