// The job came near to its limit of memory, or was killed there.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/diagnose/memory_words.h"
#include "model/job_memory.h"

#define NEAR_LIMIT 0.85

static const char *host_in_words(struct inquiry *inquiry, const struct job_memory *job) {
    if (job->hosts < 2)
        return "";
    return listing_text(inquiry->texts, " on %s", text_of(inquiry->profile, job->tightest.host));
}

// "1.95 GiB on node7, 97.5% of the cgroup's limit of 2.00 GiB"
static const char *use_in_words(struct inquiry *inquiry, const struct job_memory *job) {
    const struct host_memory *host = &job->tightest;
    const char *held = listing_text(inquiry->texts, "%s%s%s", host->at_least ? "at least " : "",
                                    in_bytes(host->peak).text, host_in_words(inquiry, job));
    if (isnan(host->limit))
        return held;
    return listing_text(inquiry->texts, "%s, %s of %s of %s", held,
                        in_percent(host->peak / host->limit).text,
                        memory_limit_words(host->limit_kind), in_bytes(host->limit).text);
}

static const char *holder_sentence(struct inquiry *inquiry) {
    const struct holder *holder = main_holder(inquiry->memory);
    if (!holder)
        return "";
    return listing_text(inquiry->texts, " %s %s%s.", holder_in_words(inquiry->texts, holder),
                        holding_in_words(inquiry->texts, inquiry->memory, holder),
                        process_in_words(inquiry->texts, inquiry->memory));
}

void find_memory_kill(struct inquiry *inquiry) {
    struct job_memory job = job_memory_of(inquiry->profile);
    if (job.tightest.kill == KILL_NOT_SEEN)
        return;
    const char *use = isnan(job.tightest.peak) ? ""
                                               : listing_text(inquiry->texts, " The job held %s.",
                                                              use_in_words(inquiry, &job));
    add_finding(inquiry, "%s%s%s",
                job.tightest.kill == KILL_FOR_MEMORY
                    ? "A process was killed for want of memory."
                    : "A process was killed, probably for want of memory.",
                use, holder_sentence(inquiry));
}

static void find_address_limit(struct inquiry *inquiry) {
    size_t count;
    AUTO_FREE struct host_memory *hosts = job_memory_hosts(inquiry->profile, &count);
    const struct host_memory *tightest = NULL;
    double share = NEAR_LIMIT;
    for (size_t i = 0; i < count; i++)
        if (hosts[i].address_peak / hosts[i].address_limit >= share) {
            tightest = &hosts[i];
            share = tightest->address_peak / tightest->address_limit;
        }
    if (tightest)
        add_finding(inquiry,
                    "A process took %s of address space, %s of the %s that `ulimit -v` allows.%s",
                    in_bytes(tightest->address_peak).text, in_percent(share).text,
                    in_bytes(tightest->address_limit).text, holder_sentence(inquiry))
            ->advice = "Beyond that, allocations fail: raise the limit, or hold less at once.";
}

void find_memory_limit(struct inquiry *inquiry) {
    struct job_memory job = job_memory_of(inquiry->profile);
    const struct host_memory *host = &job.tightest;
    if (host->kill != KILL_NOT_SEEN)
        return;
    if (!(host->peak >= NEAR_LIMIT * host->limit)) {
        find_address_limit(inquiry);
        return;
    }
    add_finding(inquiry, "Memory is %s its limit: the job held %s.%s",
                host->peak > host->limit ? "over" : "near", use_in_words(inquiry, &job),
                holder_sentence(inquiry))
        ->advice = host->limit_kind == LIMIT_OF_HOST
                       ? "Hold less at once, or spread the job over more hosts."
                       : "Ask for more, or hold less at once.";
}
