/* Starts children in every way. Those that exec get an empty environment. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/mman.h>

WORKER(in_parent)
WORKER(in_child)

#define SHARE 0.1 /* seconds, for the parent and for the child */

#define POPULATE_WRITE 23 /* for madvise, since Linux 5.14 */

static char *nothing[] = {NULL};

static void say_signal_settings(void) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        if (sigismember(&blocked, number) || action.sa_handler != SIG_DFL)
            SAY("signal %d: blocked %d, ignored %d\n", number, sigismember(&blocked, number),
                action.sa_handler == SIG_IGN);
    }
}

static void child(void) {
    in_child(SHARE);
    SAY("the child's first free descriptor is %d\n", dup(0));
    say_signal_settings();
}

static void finish_parent(void) {
    in_parent(SHARE);
    CHECK(wait(NULL) == -1 && errno == ECHILD);
    say_signal_settings();
}

static void by_exec(void) {
    in_parent(SHARE / 2);
    CHECK(execl("/nonexistent", "nonexistent", NULL) == -1 && errno == ENOENT);
    in_parent(SHARE / 2);
    execle(arguments[0], arguments[0], "child", NULL, nothing);
    abort();
}

static void by_fork(void) {
    pid_t pid = fork();
    if (pid == 0) {
        clearenv();
        execlp(arguments[0], arguments[0], "child", NULL);
        abort();
    }
    await_success(pid);
    finish_parent();
}

static atomic_bool forks_done;

static void *do_nothing(void *unused) {
    return unused;
}

static void *churn(void *unused) {
    while (!forks_done) {
        void *volatile memory = malloc(100000);
        free(memory);
        pthread_join(start_thread(do_nothing), NULL);
        usleep(100);
    }
    return unused;
}

static void *fork_often(void *unused) {
    for (int i = 0; i < 10; i++) {
        pid_t pid = fork();
        if (pid == 0) {
            if (i == 0)
                in_child(SHARE / 2);
            _exit(0);
        }
        await_success(pid);
    }
    return unused;
}

static void by_fork_in_threads(void) {
    pthread_t churner = start_thread(churn);
    pthread_t forkers[] = {start_thread(fork_often), start_thread(fork_often)};
    in_parent(SHARE);
    pthread_join(forkers[0], NULL);
    pthread_join(forkers[1], NULL);
    forks_done = 1;
    pthread_join(churner, NULL);
    SAY("forked\n");
}

/* A signal restarts a fork, so one that takes longer than a sampling period might never end. */
static void by_large_fork(void) {
    const size_t size = (size_t)2 << 30;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    madvise(memory, size, POPULATE_WRITE); /* only to be quicker */
    for (size_t at = 0; at < size; at += (size_t)getpagesize())
        memory[at] = 1;
    pid_t pid = fork();
    if (pid == 0) {
        child();
        _exit(memory[size - (size_t)getpagesize()] != 1);
    }
    await_success(pid);
    finish_parent();
}

static int vfork_status(const char *path) {
    char *command[] = {arguments[0], "child", NULL};
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): it is what is tested
    if (pid == 0) {
        execve(path, command, nothing);
        _exit(9);
    }
    int status;
    CHECK(waitpid(pid, &status, 0) == pid);
    return status;
}

static void by_vfork(void) {
    SAY("status %d\n", vfork_status("/nonexistent"));
    SAY("status %d\n", vfork_status(arguments[0]));
    finish_parent();
}

static void by_spawn(void) {
    char *command[] = {arguments[0], "child", NULL};
    pid_t pid;
    CHECK(posix_spawnp(&pid, "/nonexistent", NULL, NULL, command, nothing) == ENOENT);
    CHECK(posix_spawn(&pid, command[0], NULL, NULL, command, nothing) == 0);
    await_success(pid);
    finish_parent();
}

static void by_system(void) {
    clearenv();
    setenv("SELF", arguments[0], 1);
    SAY("status %d\n", system("\"$SELF\" child; exit 3"));
    CHECK(environ[0] && !environ[1]);
    finish_parent();
}

static void by_popen(void) {
    clearenv();
    setenv("SELF", arguments[0], 1);
    FILE *pipe = popen("\"$SELF\" child", "r");
    for (char line[100]; fgets(line, sizeof line, pipe);)
        SAY("read: %s", line);
    SAY("status %d\n", pclose(pipe));
    finish_parent();
}

static void by_daemon(void) {
    in_parent(SHARE);
    CHECK(daemon(0, 1) == 0 && getsid(0) == getpid());
    child();
}

/* Once the directory has changed, neither the library's path nor the program's is right. */
static void after_chdir(void) {
    char *self = realpath(arguments[0], NULL);
    void *library = dlopen("./libharm_preload.so", RTLD_NOW);
    CHECK(self && library && chdir("/") == 0);
    ((void (*)(double))dlsym(library, "library_work"))(SHARE);
    in_parent(SHARE);
    execl(self, self, "child", NULL);
    abort();
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"child", child},
                                                {"exec", by_exec},
                                                {"fork", by_fork},
                                                {"fork_in_threads", by_fork_in_threads},
                                                {"large_fork", by_large_fork},
                                                {"vfork", by_vfork},
                                                {"spawn", by_spawn},
                                                {"system", by_system},
                                                {"popen", by_popen},
                                                {"daemon", by_daemon},
                                                {"chdir", after_chdir},
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
