#include "unwind_sampler.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_MODULES = 64
};

static unwind_frame frames[SAMPLER_CAPACITY];
struct unwind_stack last_stack = {.frames = frames, .capacity = SAMPLER_CAPACITY};
volatile struct tally tally;
size_t modules_named;

static struct {
    char path[4096];
    uintptr_t bias;
} modules[MOST_MODULES];
static struct unwind_bounds bounds;
static timer_t timer;
static volatile long interval;

static uint16_t name_module(const struct unwind_module *module) {
    if (modules_named + 1 == MOST_MODULES)
        return 0;
    modules_named++;
    memcpy(modules[modules_named].path, module->path, strlen(module->path) + 1);
    modules[modules_named].bias = module->bias;
    return (uint16_t)modules_named;
}

static void take_sample(int number, siginfo_t *info, void *context) {
    (void)number, (void)info;
    int saved = errno;
    unwind_walk(context, bounds, &last_stack);
    tally.samples++;
    tally.whole += last_stack.end == UNWIND_WHOLE;
    tally.recovered += last_stack.recovered;
    if (interval) // counted from here, so that a slow sample cannot starve the thread
        sampler_set_interval(interval);
    errno = saved;
}

void sampler_install(void) {
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    bounds = (struct unwind_bounds){(uintptr_t)low, (uintptr_t)low + size};

    static char memory[1 << 16];
    stack_t alternate = {.ss_sp = memory, .ss_size = sizeof memory};
    struct sigaction action = {.sa_sigaction = take_sample,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    if (!unwind_init(name_module) || sigaltstack(&alternate, NULL) ||
        sigaction(SIGURG, &action, NULL) || sigaction(SIGTRAP, &action, NULL) ||
        timer_create(CLOCK_MONOTONIC, &event, &timer))
        abort();
}

void sampler_set_interval(long nanoseconds) {
    interval = nanoseconds;
    struct itimerspec setting = {.it_value.tv_nsec = nanoseconds};
    timer_settime(timer, 0, &setting, NULL);
}

const char *frame_path(unwind_frame frame) {
    return modules[frame >> 48].path;
}

const char *frame_function(unwind_frame frame) {
    Dl_info info;
    void *address = (void *)(modules[frame >> 48].bias + (frame << 16 >> 16));
    return dladdr(address, &info) && info.dli_sname ? info.dli_sname : "";
}
