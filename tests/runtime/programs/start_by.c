/* start_by WAY FOLDER NAME: starts FOLDER/NAME through one call of libc, and ends as it does. */
#define _GNU_SOURCE
#include "scenario.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>

enum {
    SMALL_STACK = 16 << 10,
    MANY_VARIABLES = 5000
};

static char path[4096];
static char *command[] = {path, NULL};

static void search_in_folder(void) {
    char folders[4200];
    snprintf(folders, sizeof folders, "/nonexistent::%s:/bin", arguments[2]);
    setenv("PATH", folders, 1);
}

static void by_execv(void) {
    execv(path, command);
    abort();
}

static void by_execle(void) {
    execle(path, path, NULL, (char *[]){NULL});
    abort();
}

static void by_execvp(void) {
    search_in_folder();
    execvp(arguments[3], command);
    abort();
}

static void by_fexecve(void) {
    fexecve(open(path, O_PATH), command, environ);
    abort();
}

static void by_execveat(void) {
    execveat(open(arguments[2], O_PATH), arguments[3], command, environ, 0);
    abort();
}

static void by_spawn(void) {
    pid_t pid;
    CHECK(posix_spawn(&pid, path, NULL, NULL, command, environ) == 0);
    await_success(pid);
}

static void by_spawnp(void) {
    pid_t pid;
    search_in_folder();
    CHECK(posix_spawnp(&pid, arguments[3], NULL, NULL, command, environ) == 0);
    await_success(pid);
}

static void *exec_in_thread(void *unused) {
    by_fexecve();
    return unused;
}

static void from_thread(void) {
    pthread_join(start_thread(exec_in_thread), NULL);
}

static void by_system(void) {
    CHECK(system(path) == 0);
}

static void by_popen(void) {
    CHECK(pclose(popen(path, "w")) == 0);
}

static int exec_in_clone(void *variables) {
    return execve(path, command, variables);
}

static void clone_on_small_stack(char **variables) {
    size_t guard = 1 << 20;
    char *memory = mmap(NULL, guard + SMALL_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + guard, SMALL_STACK, PROT_READ | PROT_WRITE) == 0);
    await_success(clone(exec_in_clone, memory + guard + SMALL_STACK,
                        SIGCHLD | CLONE_VM | CLONE_VFORK, variables));
}

/* With the profiler's variables, and without. */
static void from_small_stack(void) {
    static char text[MANY_VARIABLES][16], *variables[MANY_VARIABLES + 1];
    for (int i = 0; i < MANY_VARIABLES; i++) {
        snprintf(text[i], sizeof text[i], "V%d=1", i);
        putenv(variables[i] = text[i]);
    }
    clone_on_small_stack(environ);
    clone_on_small_stack(variables);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"execv", by_execv},
                                                {"execle", by_execle},
                                                {"execvp", by_execvp},
                                                {"fexecve", by_fexecve},
                                                {"execveat", by_execveat},
                                                {"spawn", by_spawn},
                                                {"spawnp", by_spawnp},
                                                {"thread", from_thread},
                                                {"system", by_system},
                                                {"popen", by_popen},
                                                {"small_stack", from_small_stack},
                                                {0}};
    CHECK(argc == 4);
    snprintf(path, sizeof path, "%s/%s", argv[2], argv[3]);
    return run_scenario(scenarios, argc, argv);
}
