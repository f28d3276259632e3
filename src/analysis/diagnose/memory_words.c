#include "analysis/diagnose/memory_words.h"

#include "base/buffer.h"
#include "model/job_memory.h"

#include <math.h>

#define NOTABLE_SHARE 0.2 // of the resident size
#define NOTABLE_BYTES (16 << 20)
#define MOSTLY_TOUCHED 1.1 // times the resident size
#define STANDARD_ERRORS 5

const char *process_in_words(struct listing *texts, const struct memory *memory) {
    if (memory->ranks > 1)
        return listing_text(texts, " on rank %u", memory->rank);
    return memory->processes > 1 ? listing_text(texts, " in process %u", memory->pid) : "";
}

const char *holder_in_words(struct listing *texts, const struct holder *holder) {
    return function_at_line(texts, holder->name, holder->file, holder->line);
}

const struct holder *main_holder(const struct memory *memory) {
    if (!memory->known || !memory->holders.count)
        return NULL;
    const struct holder *holder = memory->holders.items;
    bool notable = holder->peak >= fmax(NOTABLE_SHARE * memory->resident, NOTABLE_BYTES) &&
                   holder->peak > STANDARD_ERRORS * holder->peak_error;
    return notable && *holder->name != '[' ? holder : NULL;
}

// Of a heap that is larger than what was resident, no one can tell whose part was in use.
const char *holding_in_words(struct listing *texts, const struct memory *memory,
                             const struct holder *holder) {
    // A process that did not end by itself has not told its last resident size.
    double resident = isnan(memory->untouched) ? memory->peak_memory : memory->resident;
    return listing_text(texts, "%s %s",
                        memory->peak > MOSTLY_TOUCHED * resident ? "had allocated" : "held",
                        in_bytes(holder->peak).text);
}

static bool has_several_processes(const struct profile *profile) {
    return profile->ranks.count > 1 || profile_counter(profile, COUNTER_PROCESSES) > 1;
}

const char *peak_memory_in_words(struct listing *texts, const struct profile *profile,
                                 const struct overview *overview) {
    struct job_memory job = job_memory_of(profile);
    if (!isnan(job.peak) && !overview->partial)
        return listing_text(texts, "%s%s peak memory%s", job.at_least ? "at least " : "",
                            in_bytes(job.peak).text,
                            has_several_processes(profile) ? " in all" : "");
    if (isnan(overview->peak_memory))
        return NULL;
    return listing_text(texts, "%s peak memory", in_bytes(overview->peak_memory).text);
}

const char *job_memory_line(struct listing *texts, const struct profile *profile,
                            const struct overview *overview, const struct memory *memory) {
    struct job_memory job = job_memory_of(profile);
    const struct holder *holder = main_holder(memory);
    bool several = has_several_processes(profile);
    if (isnan(job.peak) || overview->partial || !(several || holder))
        return NULL;
    AUTO(buffer_free) struct buffer line = {0};
    buffer_printf(&line, "The whole job held %s%s", job.at_least ? "at least " : "",
                  in_bytes(job.peak).text);
    if (job.hosts > 1 && !isnan(job.fullest.peak))
        buffer_printf(&line, ", its fullest host %s%s", job.fullest.at_least ? "at least " : "",
                      in_bytes(job.fullest.peak).text);
    if (several && !isnan(overview->peak_memory))
        buffer_printf(&line, ", its largest process %s", in_bytes(overview->peak_memory).text);
    if (holder)
        buffer_printf(&line, "; %s %s%s", listing_short_name(texts, holder->name),
                      holding_in_words(texts, memory, holder),
                      memory->ranks > 1 ? process_in_words(texts, memory) : "");
    return listing_text(texts, "%s.", line.data);
}
