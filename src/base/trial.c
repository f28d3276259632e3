#include "base/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void end_silently_after(long microseconds) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPROF, SIG_DFL);
    signal(SIGSEGV, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

// The answer comes through a pipe, since an exit status is lost where SIGCHLD is ignored.
bool trial_fails(bool (*work)(const char *input), const char *input, long microseconds) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        end_silently_after(microseconds);
        _exit(work(input) && write(ends[1], "", 1) == 1 ? 0 : 1);
    }
    close(ends[1]);
    char sign;
    bool failed = child > 0 && TEMP_FAILURE_RETRY(read(ends[0], &sign, 1)) != 1;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return failed;
}
