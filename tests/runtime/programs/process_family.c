/* Starts a child, or ends itself in every way. */
#define _GNU_SOURCE
#include "scenario.h"

#include <signal.h>

BURNER(in_parent)
BURNER(in_child)

static void child(void) {
    in_child(0.15);
}

static void forks_and_execs(void) {
    in_parent(0.15);
    pid_t pid = fork();
    if (pid == 0) {
        child();
        execl(arguments[0], arguments[0], "child", NULL);
        abort();
    }
    await_success(pid);
    report_usage();
}

static void dies(void) {
    int number = atoi(arguments[2]);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    CHECK(number == SIGKILL || signal(number, SIG_DFL) == SIG_DFL);
    in_parent(0.25);
    raise(number);
}

static void exits_at_once(void) {
    in_parent(0.25);
    _exit(3);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"child", child},
                                                {"forks_and_execs", forks_and_execs},
                                                {"dies", dies},
                                                {"exits_at_once", exits_at_once},
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
