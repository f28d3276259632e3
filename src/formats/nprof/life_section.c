// When each thread lived, and on which processors.
#include "formats/nprof/coding.h"
#include "formats/nprof/sections.h"
#include "model/states.h"

#include <math.h>

#define LIFE_FIELDS "nniiiii-"
#define LONGEST_US 1e16

struct life {
    double start_us, end_us;
    uint32_t allowed_cores, first_core, last_core, cores_seen, host_cores, padding;
};

static bool is_needed(const struct profile *profile) {
    bool needed = profile_has_states(profile);
    for (size_t i = 0; !needed && i < profile->threads.count; i++)
        needed = profile->threads.items[i].end > 0;
    for (size_t i = 0; !needed && i < profile->functions.count; i++)
        needed = is_state_or_file(profile->functions.items[i].kind);
    return needed;
}

bool encode_lives(struct buffer *out, const struct profile *profile) {
    if (!is_needed(profile))
        return false;
    AUTO_FREE struct life *lives = allocate(profile->threads.count, sizeof *lives);
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        lives[i] = (struct life){.start_us = fmin(round(thread->start * 1e6), LONGEST_US),
                                 .end_us = fmin(round(thread->end * 1e6), LONGEST_US),
                                 .allowed_cores = thread->allowed_cores,
                                 .first_core = thread->first_core,
                                 .last_core = thread->last_core,
                                 .cores_seen = thread->cores_seen,
                                 .host_cores = thread->host_cores};
    }
    encode_records(out, LIFE_FIELDS, lives, profile->threads.count);
    return true;
}

void decode_lives(struct cursor *in, struct profile *profile) {
    size_t count;
    AUTO_FREE struct life *lives = decode_records(in, LIFE_FIELDS, &count);
    if (count != profile->threads.count) {
        cursor_fail(in, "it does not have one record for each thread");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct life life = lives[i];
        struct thread *thread = &profile->threads.items[i];
        if (!(life.start_us >= 0 && life.start_us <= life.end_us && life.end_us <= LONGEST_US))
            cursor_fail(in, "a thread's lifetime is impossible");
        thread->start = life.start_us / 1e6;
        thread->end = life.end_us / 1e6;
        thread->allowed_cores = life.allowed_cores;
        thread->first_core = life.first_core;
        thread->last_core = life.last_core;
        thread->cores_seen = life.cores_seen;
        thread->host_cores = life.host_cores;
    }
}
