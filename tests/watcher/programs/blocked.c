/* Blocks in known places. Each prints its name and the seconds for which it was off the CPU. */
#include "scenario.h"

#include <dirent.h>
#include <fcntl.h>
#include <nestprof.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <ucontext.h>

#define PLACE static __attribute__((noinline)) void
#define WAIT_US 400000

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

/* Wall time, less the time on a core or in the queue for one. */
static double blocked_seconds(void) {
    char line[128] = "", *rest;
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    CHECK(read(file, line, sizeof line - 1) > 0 && close(file) == 0);
    strtod(line, &rest);
    return wall_seconds() - thread_seconds() - 1e-9 * strtod(rest, NULL);
}

#define MEASURED(call)                                                                             \
    do {                                                                                           \
        double before = blocked_seconds();                                                         \
        CHECK(call);                                                                               \
        dprintf(STDOUT_FILENO, "%s %.6f\n", __func__, blocked_seconds() - before);                 \
    } while (0)

PLACE naps(void) {
    MEASURED(usleep(WAIT_US) == 0);
}

PLACE takes_lock(void) {
    MEASURED(pthread_mutex_lock(&mutex) == 0);
}

PLACE reads_pipe(void) {
    char bytes[100];
    MEASURED(read(ends[0], bytes, sizeof bytes) == 1);
}

PLACE locks_file(void) {
    MEASURED(flock(open("held.lock", O_RDONLY), LOCK_EX) == 0);
}

PLACE joins(pthread_t thread) {
    MEASURED(pthread_join(thread, NULL) == 0);
}

PLACE runs_command(void) {
    MEASURED(system("sleep 0.4") == 0); // NOLINT(cert-env33-c)
}

PLACE polls_nothing(void) {
    MEASURED(poll(NULL, 0, WAIT_US / 1000) == 0);
}

#define ROUTINE(place)                                                                             \
    static void *place##_thread(void *unused) {                                                    \
        place();                                                                                   \
        return unused;                                                                             \
    }
ROUTINE(takes_lock)
ROUTINE(reads_pipe)
ROUTINE(locks_file)
ROUTINE(runs_command)
ROUTINE(polls_nothing)

static void causes(void) {
    int file = open("held.lock", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    CHECK(pipe(ends) == 0 && flock(file, LOCK_EX) == 0 && pthread_mutex_lock(&mutex) == 0);
    pthread_t threads[] = {start_thread(takes_lock_thread), start_thread(reads_pipe_thread),
                           start_thread(locks_file_thread), start_thread(runs_command_thread)};
    naps();
    joins(start_thread(polls_nothing_thread));
    CHECK(pthread_mutex_unlock(&mutex) == 0 && write(ends[1], "", 1) == 1 && close(file) == 0);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

/* Leaves the return addresses of a deep call in the stack, where later frames do not clear them. */
PLACE litters(int depth) { // NOLINT(misc-no-recursion)
    void (*volatile again)(int) = litters;
    if (depth)
        again(depth - 1);
    __asm__ volatile("");
}

PLACE has_array(size_t size) {
    __asm__ volatile("" : : "r"(__builtin_alloca(size)) : "memory");
    MEASURED(usleep(WAIT_US) == 0);
}

PLACE has_large_frame(void) {
    char unwritten[20000];
    __asm__ volatile("" : : "r"(unwritten) : "memory");
    MEASURED(usleep(WAIT_US) == 0);
}

static void frames(void) {
    void (*volatile by_pointer)(void) = has_large_frame;
    litters(2000);
    has_array(strlen(arguments[1]) * 2000);
    litters(2000);
    by_pointer();
    __asm__ volatile("");
}

static void timers(void) {
    NESTPROF_BEGIN("outer");
    NESTPROF_BEGIN("inner");
    naps();
    NESTPROF_END("inner");
    joins(start_thread(polls_nothing_thread));
    NESTPROF_END("outer");
}

static void *idles(void *unused) {
    pause();
    return unused;
}

static void crowd(void) {
    for (int i = 0; i < 100; i++)
        start_thread(idles);
    naps();
    joins(start_thread(polls_nothing_thread));
}

static void coroutine(void) {
    static char stack[1 << 16];
    ucontext_t caller, callee;
    CHECK(getcontext(&callee) == 0);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    callee.uc_link = &caller;
    makecontext(&callee, naps, 0);
    CHECK(swapcontext(&caller, &callee) == 0);
}

static void paused(void) {
    nestprof_stop();
    polls_nothing();
    nestprof_start();
    naps();
}

static void family(void) {
    pid_t child = fork();
    if (child == 0) {
        polls_nothing();
        execl(arguments[0], arguments[0], "nap", NULL);
    }
    await_success(child);
}

static void hides(void) {
    CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
    naps();
    naps();
}

static void stays(void) {
    naps();
    for (;;)
        pause();
}

static int entries_in(const char *path) {
    int count = 0;
    DIR *listing = opendir(path);
    CHECK(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

/* Prints what it can learn of being watched. None of these waits may end early. */
static void suspects(void) {
    for (int i = 0; i < 50; i++)
        CHECK(usleep(2000) == 0 && poll(NULL, 0, 2) == 0);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    CHECK(usleep(WAIT_US) == 0);
    getrusage(RUSAGE_SELF, &after);
    sigset_t pending;
    sigpending(&pending);
    printf("threads %d, descriptors %d, children %d, told of one %d, woken %d\n",
           entries_in("/proc/self/task"), entries_in("/proc/self/fd"),
           waitpid(-1, NULL, WNOHANG | __WALL) >= 0, sigismember(&pending, SIGCHLD),
           after.ru_nvcsw - before.ru_nvcsw > 3);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"causes", causes}, {"frames", frames},     {"timers", timers},       {"paused", paused},
        {"family", family}, {"suspects", suspects}, {"hides", hides},         {"stays", stays},
        {"nap", naps},      {"crowd", crowd},       {"coroutine", coroutine}, {0}};
    return run_scenario(scenarios, argc, argv);
}
