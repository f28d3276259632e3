#include "runtime/life/sources.h"

#include "runtime/sources/cpu/sampler.h"

// A source leaves out the steps that it does not need.
static const struct source {
    void (*start)(void);
    void (*begin_thread)(struct thread *thread, uint64_t entered_ns);
    void (*end_thread)(struct thread *thread);
    void (*close)(void);
    void (*reopen)(void);
    void (*stop)(void);
} sources[] = {
    {.start = sampler_start,
     .begin_thread = sampler_begin_thread,
     .end_thread = sampler_end_thread,
     .close = sampler_close,
     .reopen = sampler_reopen,
     .stop = sampler_stop_ticks},
};

#define TELL_EACH(step, ...)                                                                       \
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)                                  \
        if (sources[i].step)                                                                       \
    sources[i].step(__VA_ARGS__)

void sources_start(void) {
    TELL_EACH(start);
}

void sources_begin_thread(struct thread *thread, uint64_t entered_ns) {
    TELL_EACH(begin_thread, thread, entered_ns);
}

void sources_end_thread(struct thread *thread) {
    TELL_EACH(end_thread, thread);
}

void sources_close(void) {
    TELL_EACH(close);
}

void sources_reopen(void) {
    TELL_EACH(reopen);
}

void sources_stop(void) {
    TELL_EACH(stop);
}
