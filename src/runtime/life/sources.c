#include "runtime/life/sources.h"

// Each is defined in its own folder of sources/, or in python/ or generated/.
#define EACH_SOURCE(X)                                                                             \
    X(python_life)                                                                                 \
    X(python_names_life)                                                                           \
    X(sampler_life) X(timeline_life) X(generated_life) X(heap_life) X(mappings_life) X(events_life)

#define DECLARE(life) extern const struct source_life life;
#define LIST(life) &(life),
EACH_SOURCE(DECLARE)
static const struct source_life *const sources[] = {EACH_SOURCE(LIST)};

#define TELL_EACH(step, ...)                                                                       \
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)                                  \
        if (sources[i]->step)                                                                      \
    sources[i]->step(__VA_ARGS__)

void sources_start(void) {
    source_forget_all();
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
