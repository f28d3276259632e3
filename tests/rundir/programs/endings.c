/* Ends a helper in the way that its first argument names, and then exits well. */
#include "scenario.h"

#include <signal.h>

BURNER(helper_work)

/* Returns once the helper has worked for so long, and is idle. */
static pid_t start_helper(double seconds) {
    int ready[2];
    char byte = 0;
    CHECK(pipe(ready) == 0);
    pid_t helper = fork();
    if (helper == 0) {
        setpgid(0, 0);
        if (seconds > 0)
            helper_work(seconds);
        CHECK(write(ready[1], &byte, 1) == 1);
        for (;;)
            pause();
    }
    CHECK(read(ready[0], &byte, 1) == 1);
    return helper;
}

static void await_signalled(pid_t helper) {
    int status;
    CHECK(waitpid(helper, &status, 0) == helper && WIFSIGNALED(status));
}

static void end_helper(double seconds, int (*send)(pid_t, int), int number) {
    pid_t helper = start_helper(seconds);
    CHECK(send(helper, number) == 0);
    await_signalled(helper);
}

static void terminates(void) {
    end_helper(0.1, kill, SIGTERM);
}

static void terminates_group(void) {
    end_helper(0.1, killpg, SIGTERM);
}

static void kills_idler(void) {
    end_helper(0, kill, SIGKILL);
}

static void kills_worker(void) {
    end_helper(0.1, kill, SIGKILL);
}

/* The test kills the helper, whose pid is printed. Then the program tidies up, too late. */
static void tidies_up_after(pid_t helper) {
    dprintf(STDOUT_FILENO, "%d\n", helper);
    siginfo_t news;
    CHECK(waitid(P_PID, (id_t)helper, &news, WEXITED | WNOWAIT) == 0);
    CHECK(kill(helper, SIGTERM) == 0 && kill(helper, SIGKILL) == 0);
    await_signalled(helper);
}

static void loses(void) {
    tidies_up_after(start_helper(0));
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"terminates", terminates},
        {"terminates_group", terminates_group},
        {"kills_idler", kills_idler},
        {"kills_worker", kills_worker},
        {"loses", loses},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
