#include "launch/process/watching.h"

#include "base/process_file.h"
#include "base/text.h"
#include "launch/process/descriptors.h"
#include "layout/run.h"
#include "layout/waits.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCHER_NAME "nestprof-waits"

enum {
    STACK_SIZE = 256 << 10
};

bool watching_is_wanted(struct watcher_settings *settings) {
    *settings = (struct watcher_settings){
        .directory = getenv(RUN_ENV_DIRECTORY), .run_id = getenv(RUN_ENV_ID), .root = getpid()};
    settings->first_look_unix_ns = strtoull(getenv(RUN_ENV_DELAY_UNTIL) ?: "", NULL, 10);
    // The wall clock's own samples meet the waits.
    return settings->directory && settings->run_id && !getenv(RUN_ENV_NO_WAITS) &&
           !getenv(RUN_ENV_NO_SAMPLE) && !getenv(RUN_ENV_CLOCK);
}

static int run_thread(void *argument) {
    struct watcher_thread *thread = argument;
    watcher_run(&thread->settings, &thread->stop);
    return 0;
}

void watcher_thread_start(struct watcher_thread *thread, const struct watcher_settings *settings) {
    thread->settings = *settings;
    sem_init(&thread->stop, 0, 0);
    mallopt(M_ARENA_MAX, 1); // a second would take 64 MiB of what `ulimit -v` allows
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    // A library that the user preloads for the program may wrap pthread_create, to pin threads say.
    thread->running = thrd_create(&thread->handle, run_thread, thread) == thrd_success;
}

void watcher_thread_stop(struct watcher_thread *thread) {
    if (!thread->running)
        return;
    sem_post(&thread->stop);
    thrd_join(thread->handle, NULL);
    thread->running = false;
}

static _Noreturn void become_watcher(const struct watcher_settings *settings, const int report[2]) {
    close(report[0]);
    close(report[1]);
    descriptors_release_all();
    prctl(PR_SET_NAME, WATCHER_NAME);
    sem_t never;
    sem_init(&never, 0, 0);
    watcher_run(settings, &never);
    _exit(0);
}

bool watcher_serve_parent(const char *directory, const char *run_id) {
    struct watcher_settings settings = {
        .directory = directory, .run_id = run_id, .root = getppid()};
    pid_t watcher = fork();
    if (watcher != 0)
        return watcher > 0 && printf("%d\n", watcher) > 0;
    prctl(PR_SET_NAME, WATCHER_NAME);
    struct watcher_thread thread = {0};
    watcher_thread_start(&thread, &settings);
    while (getchar() != EOF)
        continue;
    watcher_thread_stop(&thread);
    _exit(0);
}

static bool adopts_orphans(void) {
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    return subreaper || getpid() == 1;
}

void watcher_detach(const struct watcher_settings *settings) {
    int report[2];
    if (adopts_orphans() || pipe2(report, O_CLOEXEC) != 0)
        return;
    sigset_t signals, before;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t watcher = 0, between = fork();
    if (between == 0) {
        if ((watcher = fork()) == 0)
            become_watcher(settings, report);
        _exit(write(report[1], &watcher, sizeof watcher) < 0);
    }
    close(report[1]);
    // Yama lets only an ancestor look, unless the process names another. That outlasts exec.
    if (read(report[0], &watcher, sizeof watcher) > 0 && watcher > 0)
        prctl(PR_SET_PTRACER, watcher);
    close(report[0]);
    if (between > 0) {
        waitpid(between, NULL, 0);
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

bool watcher_is_among_children(void) {
    AUTO_FREE char *list = format_text("task/%d/children", getpid());
    AUTO(buffer_free) struct buffer children = process_file(PROCESS_SELF, list);
    char *rest = children.data;
    for (uint64_t child; (child = strtoull(rest, &rest, 10));) {
        AUTO(buffer_free) struct buffer name = process_file(child, "comm");
        if (!strcmp(name.data, WATCHER_NAME "\n"))
            return true;
    }
    return false;
}
