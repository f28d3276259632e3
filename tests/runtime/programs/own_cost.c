/* Programs whose time goes to the runtime, and ones whose time only passes through it. */
#define _GNU_SOURCE
#include "scenario.h"

#include <nestprof.h>
#include <poll.h>
#include <sys/syscall.h>

#define MEASURED(count, statement)                                                                 \
    do {                                                                                           \
        double start = thread_seconds();                                                           \
        for (int i = 0; i < (count); i++) {                                                        \
            statement;                                                                             \
        }                                                                                          \
        printf("%.6f\n", thread_seconds() - start);                                                \
    } while (0)

static void time_number(int number) {
    char name[8] = {0};
    for (int digit = 0; digit < 5; digit++, number /= 26)
        name[digit] = (char)('a' + number % 26);
    nestprof_begin(name);
    nestprof_end(name);
}

static void new_names(void) {
    MEASURED(50000, time_number(i));
}

static void nest(int depth) {
    if (depth == 0)
        return;
    NESTPROF_BEGIN("left");
    nest(depth - 1);
    NESTPROF_END("left");
    NESTPROF_BEGIN("right");
    nest(depth - 1);
    NESTPROF_END("right");
}

static void new_paths(void) {
    MEASURED(1, nest(15));
}

static void long_names(void) {
    static char name[20000];
    memset(name, 'x', sizeof name - 1);
    MEASURED(400000, (nestprof_begin(name), nestprof_end(name)));
}

static void counters(void) {
    NESTPROF_SCOPE("loop");
    MEASURED(6000000, nestprof_count("cells", 1));
}

/* Each snapshot is several megabytes. */
static void snapshots(void) {
    static char value[1 << 20];
    for (int i = 0; i < 16; i++) {
        memset(value, 'a' + i, sizeof value - 1);
        nestprof_label("large", value);
    }
    burn(0.3);
}

static void *nothing(void *unused) {
    return unused;
}

static void threads(void) {
    MEASURED(5000, pthread_join(start_thread(nothing), NULL));
}

static void bare_calls(void) {
    MEASURED(1000000, syscall(SYS_getppid));
}

static void polls(void) {
    static struct pollfd many[500];
    MEASURED(30000, ppoll(many, 500, &(struct timespec){0}, NULL));
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"new_names", new_names},   {"new_paths", new_paths}, {"long_names", long_names},
        {"counters", counters},     {"snapshots", snapshots}, {"threads", threads},
        {"bare_calls", bare_calls}, {"polls", polls},         {0}};
    return run_scenario(scenarios, argc, argv);
}
