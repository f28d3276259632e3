/* Uses and misuses of the timers. Build with -fopenmp. */
#include "scenario.h"

#include <math.h>
#include <nestprof.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>

BURNER(in_solve)
BURNER(in_smooth)
BURNER(in_no_timer)

/* Prints the seconds seen from just inside the timer, and from just outside. */
#define CLOCKED(name, statement)                                                                   \
    do {                                                                                           \
        double outer = wall_seconds();                                                             \
        NESTPROF_BEGIN(name);                                                                      \
        double inner = wall_seconds();                                                             \
        statement;                                                                                 \
        inner = wall_seconds() - inner;                                                            \
        NESTPROF_END(name);                                                                        \
        outer = wall_seconds() - outer;                                                            \
        dprintf(STDOUT_FILENO, "%s.least %.9f\n%s.most %.9f\n", name, inner, name, outer);         \
    } while (0)

static __attribute__((noinline)) void nap(const char *name, int milliseconds) {
    NESTPROF_SCOPE(name);
    usleep(1000 * (unsigned)milliseconds);
}

static void times(void) {
    CLOCKED("busy", burn(0.05));
    CLOCKED("asleep", usleep(100000));
    for (int i = 0; i < 20; i++)
        CLOCKED("often", usleep(i == 7 ? 30000 : 1000));
}

static void joins(void) {
    in_no_timer(0.15);
    nestprof_stage_push("main stage");
    NESTPROF_BEGIN("solve");
    in_solve(0.3);
    NESTPROF_BEGIN("smooth");
    in_smooth(0.2);
    NESTPROF_END("smooth");
    NESTPROF_END("solve");
    nestprof_stage_pop();
}

static void descend(int levels) {
    NESTPROF_SCOPE("descend");
    if (levels > 1)
        descend(levels - 1);
    else
        nap("leaf", 20);
}

static void flat(void) {
    nestprof_label("mesh", "very fine");
    nestprof_stage_push("first");
    descend(5);
    nap("leaf", 5);
    nestprof_stage_pop();
    nestprof_stage_push("second");
    nap("leaf", 5);
    nestprof_stage_pop();
}

static void *job(void *name) {
    nap(name, 50);
    nestprof_add_flops(10);
    return NULL;
}

static void run_two_jobs(char *first_name, char *second_name) {
    NESTPROF_SCOPE("parallel");
    pthread_t first, second;
    CHECK(!pthread_create(&first, NULL, job, first_name));
    CHECK(!pthread_create(&second, NULL, job, second_name));
    CHECK(!pthread_join(first, NULL) && !pthread_join(second, NULL));
}

static void threads(void) {
    run_two_jobs("job", "job");
}

static pthread_barrier_t meeting;

static void *meeting_job(void *name) {
    NESTPROF_SCOPE(name);
    pthread_barrier_wait(&meeting);
    usleep(200000);
    return NULL;
}

static void overlap(void) {
    pthread_barrier_init(&meeting, NULL, 2);
    NESTPROF_SCOPE("parallel");
    pthread_t other;
    CHECK(!pthread_create(&other, NULL, meeting_job, "left"));
    meeting_job("right");
    pthread_join(other, NULL);
}

static void parallel_phase(const char *name) {
    NESTPROF_SCOPE(name);
#pragma omp parallel num_threads(3)
    nap("share", 20);
}

static void openmp(void) {
    parallel_phase("assemble");
    parallel_phase("solve");
    parallel_phase("assemble");
}

static void openmp_samples(void) {
    parallel_phase("assemble");
    NESTPROF_SCOPE("solve");
#pragma omp parallel num_threads(2)
    in_solve(0.2);
}

static void *pool_worker(void *unused) {
    for (int i = 0; i < 2; i++) {
        pthread_barrier_wait(&meeting);
        nap("task", 10);
        pthread_barrier_wait(&meeting);
    }
    return unused;
}

static void pool(void) {
    pthread_barrier_init(&meeting, NULL, 2);
    NESTPROF_BEGIN("start pool");
    pthread_t worker = start_thread(pool_worker);
    NESTPROF_END("start pool");
    for (int i = 0; i < 2; i++) {
        NESTPROF_SCOPE(i ? "second" : "first");
        pthread_barrier_wait(&meeting);
        pthread_barrier_wait(&meeting);
    }
    pthread_join(worker, NULL);
}

static void *long_job(void *unused) {
    NESTPROF_SCOPE("background");
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

static void outlasting(void) {
    pthread_barrier_init(&meeting, NULL, 2);
    NESTPROF_SCOPE("all");
    NESTPROF_BEGIN("launch");
    pthread_t worker = start_thread(long_job);
    pthread_barrier_wait(&meeting);
    NESTPROF_END("launch");
    usleep(300000);
    pthread_barrier_wait(&meeting);
    pthread_join(worker, NULL);
}

static void *forgetful_job(void *unused) {
    NESTPROF_BEGIN("forgotten");
    usleep(20000);
    return unused;
}

static void open_at_thread_end(void) {
    CLOCKED("join", pthread_join(start_thread(forgetful_job), NULL));
    nap("later", 100);
}

static jmp_buf landing;

static __attribute__((noinline)) void jump_out(void) {
    NESTPROF_BEGIN("skipped");
    usleep(10000);
    longjmp(landing, 1);
}

static void jump(void) {
    NESTPROF_BEGIN("outer");
    if (!setjmp(landing))
        jump_out();
    CLOCKED("later", usleep(50000));
    NESTPROF_END("outer");
}

static __attribute__((noinline)) void begin_for_caller(void) {
    NESTPROF_BEGIN("wrapped");
    usleep(1);
}

static void wrapper(void) {
    begin_for_caller();
    CLOCKED("inside", usleep(10000));
    NESTPROF_END("wrapped");
}

static void bad_arguments(void) {
    NESTPROF_SCOPE("outer");
    nestprof_begin(NULL);
    nestprof_begin("");
    nestprof_enter(nestprof_register(NULL));
    nestprof_enter(123456);
    nestprof_label(NULL, NULL);
    nestprof_count(NULL, 1);
    nestprof_add_flops(NAN);
    nestprof_add_flops(3);
    nap("inner", 1);
    nestprof_leave(-1);
    nestprof_end("");
    nestprof_end(NULL);
}

static bool time_the_exit;

static __attribute__((constructor)) void before_main(void) {
    if (getenv("TIME_OUTSIDE_MAIN"))
        nap("constructor", 1);
}

static __attribute__((destructor)) void after_main(void) {
    if (time_the_exit)
        nap("destructor", 1);
}

static void at_exit(void) {
    nap("atexit", 1);
}

static void outside_main(void) {
    time_the_exit = true;
    atexit(at_exit);
}

static void paused(void) {
    NESTPROF_SCOPE("all");
    in_no_timer(0.1);
    nestprof_start();
    in_solve(0.3);
    nestprof_stop();
    CLOCKED("unsampled", in_smooth(0.1));
}

static void forked(void) {
    nestprof_timer shared = nestprof_register("shared");
    nap("before", 1);
    NESTPROF_SCOPE("outer");
    pid_t child = fork();
    nestprof_enter(shared);
    nestprof_add_flops(5);
    nestprof_leave(shared);
    if (child == 0) {
        nap("child", 20);
        exit(0);
    }
    await_success(child);
}

static void killed(void) {
    nap("finished", 10);
    NESTPROF_BEGIN("running");
    double start = wall_seconds();
    burn(0.3);
    dprintf(STDOUT_FILENO, "running %.9f\n", wall_seconds() - start);
    raise(SIGKILL);
}

static void too_deep(void) {
    for (int i = 0; i < 10050; i++)
        nestprof_begin("level");
    usleep(20000);
    for (int i = 0; i < 10050; i++)
        nestprof_end("level");
    nap("later", 1);
}

static void too_many(void) {
    enum {
        SIDE = 1030
    };
    nestprof_timer timers[SIDE];
    for (int i = 0; i < SIDE; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        timers[i] = nestprof_register(name);
    }
    for (int i = 0; i < SIDE; i++) {
        nestprof_enter(timers[i]);
        for (int j = 0; j < SIDE; j++) {
            nestprof_enter(timers[j]);
            nestprof_leave(timers[j]);
        }
        nestprof_leave(timers[i]);
    }
}

static void many_counters(void) {
    NESTPROF_SCOPE("outer");
    for (int i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "c%d", i);
        nestprof_count(name, i + 1);
    }
}

static void too_short(void) {
    nap("long enough", 50);
    for (int i = 0; i < 1000000; i++) {
        NESTPROF_SCOPE("tiny");
    }
}

static void names(void) {
    for (char **name = arguments + 2; *name; name++)
        nap(*name, 1);
}

int main(int argc, char **argv) {
#define SCENARIO(name)                                                                             \
    { #name, name }
    static const struct scenario scenarios[] = {SCENARIO(times),
                                                SCENARIO(joins),
                                                SCENARIO(flat),
                                                SCENARIO(threads),
                                                SCENARIO(overlap),
                                                SCENARIO(openmp),
                                                SCENARIO(openmp_samples),
                                                SCENARIO(pool),
                                                SCENARIO(outlasting),
                                                SCENARIO(open_at_thread_end),
                                                SCENARIO(jump),
                                                SCENARIO(wrapper),
                                                SCENARIO(bad_arguments),
                                                SCENARIO(outside_main),
                                                SCENARIO(paused),
                                                SCENARIO(forked),
                                                SCENARIO(killed),
                                                SCENARIO(too_deep),
                                                SCENARIO(too_many),
                                                SCENARIO(many_counters),
                                                SCENARIO(too_short),
                                                SCENARIO(names),
                                                {NULL, NULL}};
    return run_scenario(scenarios, argc, argv);
}
