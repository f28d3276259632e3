/* Makes every call of nestprof.h, and prints what a runtime must leave alone.
 * With an argument, it then loads that library and calls its `plugin`. */
#include "burn.h"

#include <dlfcn.h>
#include <nestprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The runtime uses these names too. */
int settings = 1, arena = 2;

__attribute__((constructor(101))) static void early(void) {
    NESTPROF_SCOPE("early");
}

static void *work(void *unused) {
    NESTPROF_SCOPE("worker");
    return unused;
}

static __attribute__((noinline)) double solve(void) {
    nestprof_begin("solve");
    nestprof_add_flops(100);
    nestprof_count("cells", 7);
    double seconds = burn(0.05);
    nestprof_end("solve");
    return seconds;
}

static int signals_changed(void) {
    int count = 0;
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        count += sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
                 action.sa_handler != SIG_IGN;
    stack_t stack;
    return count + (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE));
}

int main(int argc, char **argv) {
    int loader_error = dlerror() != NULL;
    nestprof_label("mesh", "fine");
    nestprof_stop();
    nestprof_start();
    nestprof_stage_push("stage");
    nestprof_timer step = nestprof_register("step");
    for (int i = 0; i < 3; i++) {
        nestprof_enter(step);
        solve();
        nestprof_leave(step);
    }
    nestprof_stage_pop();

    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        NESTPROF_SCOPE("child");
        return 0;
    }
    wait(NULL);
#ifndef FULLY_STATIC
    if (argc > 1)
        ((void (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "plugin"))();
#endif
    printf("%d %d %d %f\n", settings + arena, loader_error, signals_changed(), thread_seconds());
    return 0;
}
