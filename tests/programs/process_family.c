/* Starts children and ends itself in every way. Children get an empty environment. */
#define _GNU_SOURCE
#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>

BURNER(in_parent)
BURNER(in_child)

static char *nothing[] = {NULL};

static void child(void) {
    in_child(0.25);
}

static void final_child(void) {
    child();
    report_usage();
}

static void by_exec(void) {
    in_parent(0.1);
    CHECK(execl("/nonexistent", "nonexistent", NULL) == -1 && errno == ENOENT);
    in_parent(0.15);
    execle(arguments[0], arguments[0], "final_child", NULL, nothing);
    abort();
}

static void finish_parent(void) {
    in_parent(0.25);
    report_usage();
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

static void *fork_and_wait(void *unused) {
    pid_t pid = fork();
    if (pid == 0) {
        child();
        exit(0);
    }
    await_success(pid);
    return unused;
}

static void by_fork_in_thread(void) {
    pthread_join(start_thread(fork_and_wait), NULL);
    finish_parent();
}

static void by_vfork(void) {
    char *command[] = {arguments[0], "child", NULL};
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): it is what is tested
    if (pid == 0) {
        execve(command[0], command, nothing);
        _exit(1);
    }
    await_success(pid);
    finish_parent();
}

static void by_spawn(void) {
    char *command[] = {arguments[0], "child", NULL};
    pid_t pid;
    CHECK(posix_spawn(&pid, command[0], NULL, NULL, command, nothing) == 0);
    await_success(pid);
    finish_parent();
}

static void by_system(void) {
    clearenv();
    setenv("SELF", arguments[0], 1);
    CHECK(system("\"$SELF\" child") == 0 && !getenv("LD_PRELOAD"));
    finish_parent();
}

static void by_popen(void) {
    clearenv();
    setenv("SELF", arguments[0], 1);
    CHECK(pclose(popen("\"$SELF\" child", "w")) == 0);
    finish_parent();
}

static void closes_descriptors(void) {
    CHECK(chdir("/") == 0);
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        close(descriptor);
    in_parent(0.25);
    CHECK(dup(0) == 3);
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
                                                {"final_child", final_child},
                                                {"exec", by_exec},
                                                {"fork", by_fork},
                                                {"fork_in_thread", by_fork_in_thread},
                                                {"vfork", by_vfork},
                                                {"spawn", by_spawn},
                                                {"system", by_system},
                                                {"popen", by_popen},
                                                {"closes_descriptors", closes_descriptors},
                                                {"dies", dies},
                                                {"exits_at_once", exits_at_once},
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
