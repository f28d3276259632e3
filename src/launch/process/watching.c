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

enum {
    STACK_SIZE = 256 << 10
};

struct watching watching_prepare(bool in_job) {
    const char *directory = getenv(RUN_ENV_DIRECTORY), *run_id = getenv(RUN_ENV_ID);
    if (!directory || !run_id)
        return (struct watching){0};
    uint64_t first_look = strtoull(getenv(RUN_ENV_DELAY_UNTIL) ?: "", NULL, 10);
    return (struct watching){// The wall clock's own samples meet the waits.
                             .wants_waits = !getenv(RUN_ENV_NO_WAITS) &&
                                            !getenv(RUN_ENV_NO_SAMPLE) && !getenv(RUN_ENV_CLOCK),
                             .waits = {directory, run_id, getpid(), first_look},
                             .memory = {meter_make_log(directory), run_id, getpid(), in_job}};
}

void watching_free(struct watching *watching) {
    free(watching->memory.path);
}

static int watch_waits(void *argument) {
    struct watching *watching = argument;
    watcher_run(&watching->waits, &watching->waits_thread.stop);
    return 0;
}

static int watch_memory(void *argument) {
    struct watching *watching = argument;
    meter_run(&watching->memory, &watching->memory_thread.stop);
    return 0;
}

static void start_thread(struct watcher_thread *thread, thrd_start_t body,
                         struct watching *watching) {
    sem_init(&thread->stop, 0, 0);
    mallopt(M_ARENA_MAX, 1); // a second would take 64 MiB of what `ulimit -v` allows
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    // A library that the user preloads for the program may wrap pthread_create, to pin threads say.
    thread->running = thrd_create(&thread->handle, body, watching) == thrd_success;
}

static void await_thread(struct watcher_thread *thread) {
    if (thread->running)
        thrd_join(thread->handle, NULL);
    thread->running = false;
}

void watching_start(struct watching *watching) {
    if (watching->wants_waits)
        start_thread(&watching->waits_thread, watch_waits, watching);
    if (watching->memory.path)
        start_thread(&watching->memory_thread, watch_memory, watching);
}

void watching_stop(struct watching *watching) {
    if (watching->waits_thread.running)
        sem_post(&watching->waits_thread.stop);
    if (watching->memory_thread.running)
        sem_post(&watching->memory_thread.stop);
    await_thread(&watching->waits_thread);
    await_thread(&watching->memory_thread);
}

static _Noreturn void become_watcher(struct watching *watching, const int report[2]) {
    close(report[0]);
    close(report[1]);
    descriptors_release_all();
    prctl(PR_SET_NAME, WATCHER_NAME);
    if (watching->memory.path)
        start_thread(&watching->memory_thread, watch_memory, watching);
    sem_init(&watching->waits_thread.stop, 0, 0);
    if (watching->wants_waits)
        watch_waits(watching);
    await_thread(&watching->memory_thread);
    _exit(0);
}

bool watcher_serve_parent(const char *directory, const char *run_id) {
    struct watching watching = {
        .wants_waits = true,
        .waits = {.directory = directory, .run_id = run_id, .root = getppid()}};
    pid_t watcher = fork();
    if (watcher != 0)
        return watcher > 0 && printf("%d\n", watcher) > 0;
    prctl(PR_SET_NAME, WATCHER_NAME);
    watching_start(&watching);
    while (getchar() != EOF)
        continue;
    watching_stop(&watching);
    _exit(0);
}

static bool adopts_orphans(void) {
    int subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &subreaper);
    return subreaper || getpid() == 1;
}

void watching_detach(struct watching *watching) {
    int report[2];
    if (!(watching->wants_waits || watching->memory.path) || adopts_orphans() ||
        pipe2(report, O_CLOEXEC) != 0)
        return;
    sigset_t signals, before;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t watcher = 0, between = fork();
    if (between == 0) {
        if ((watcher = fork()) == 0)
            become_watcher(watching, report);
        _exit(write(report[1], &watcher, sizeof watcher) < 0);
    }
    close(report[1]);
    // Yama lets only an ancestor look, unless the process names another. That outlasts exec.
    if (read(report[0], &watcher, sizeof watcher) > 0 && watcher > 0 && watching->wants_waits)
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
