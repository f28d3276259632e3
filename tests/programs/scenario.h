/* For programs that hold several scenarios, chosen by the first argument. They print lines of
 * "name seconds" for the time that they measured, and abort when they notice harm. */
#ifndef NESTPROF_TESTS_SCENARIO_H
#define NESTPROF_TESTS_SCENARIO_H

#include "burn.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), abort()))

/* Defines a function that burns its argument's seconds and reports them. */
#define BURNER(name)                                                                               \
    static __attribute__((noinline)) void name(double seconds) {                                   \
        dprintf(STDOUT_FILENO, "%s %.6f\n", __func__, burn(seconds));                              \
    }

struct scenario {
    const char *name;
    void (*run)(void);
};

static char **arguments;

static inline pthread_t start_thread(void *(*routine)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

static inline void await_success(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static inline double usage_seconds(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static inline void report_usage(void) {
    printf("usage %.6f\n", usage_seconds(RUSAGE_SELF) + usage_seconds(RUSAGE_CHILDREN));
}

/* The list ends with an empty entry. */
static inline int run_scenario(const struct scenario *scenario, int argc, char **argv) {
    arguments = argv;
    while (scenario->name && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    CHECK(scenario->name);
    scenario->run();
    return 0;
}

#endif
