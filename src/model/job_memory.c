#include "model/job_memory.h"

#include <math.h>

// Of both topics. A job's note has the first three and RANKS.
enum figure {
    PEAK,
    MOMENT,
    AT_LEAST,
    RANKS,
    LIMIT,
    LIMIT_KIND,
    KILL,
    ADDRESS_LIMIT,
    ADDRESS_PEAK,
};

void job_memory_note(struct profile *profile, const struct job_memory *job) {
    profile_note(profile, (struct note){NOTE_JOB_MEMORY,
                                        .figures = {[PEAK] = job->peak,
                                                    [MOMENT] = job->moment,
                                                    [AT_LEAST] = job->at_least,
                                                    [RANKS] = (double)profile->ranks.count}});
}

void job_memory_note_host(struct profile *profile, const struct host_memory *host) {
    profile_note(profile, (struct note){NOTE_HOST_MEMORY, .subject = host->host,
                                        .figures = {[PEAK] = host->peak,
                                                    [MOMENT] = host->moment,
                                                    [AT_LEAST] = host->at_least,
                                                    [RANKS] = host->ranks,
                                                    [LIMIT] = host->limit,
                                                    [LIMIT_KIND] = host->limit_kind,
                                                    [KILL] = host->kill,
                                                    [ADDRESS_LIMIT] = host->address_limit,
                                                    [ADDRESS_PEAK] = host->address_peak}});
}

static double positive(double figure) {
    return figure > 0 ? figure : NAN;
}

static unsigned one_of(double figure, unsigned kinds) {
    return figure >= 0 && figure < kinds ? (unsigned)figure : 0;
}

static struct host_memory host_in(const struct note *note) {
    const double *figures = note->figures;
    return (struct host_memory){.host = note->subject,
                                .peak = positive(figures[PEAK]),
                                .moment = figures[MOMENT] >= 0 ? figures[MOMENT] : NAN,
                                .limit = positive(figures[LIMIT]),
                                .limit_kind = one_of(figures[LIMIT_KIND], LIMIT_KINDS),
                                .kill = one_of(figures[KILL], KILL_KINDS),
                                .at_least = figures[AT_LEAST] > 0,
                                .ranks = positive(figures[RANKS]),
                                .address_limit = positive(figures[ADDRESS_LIMIT]),
                                .address_peak = positive(figures[ADDRESS_PEAK])};
}

// Merged runs did not share a moment. They show by several notes, or by one of other ranks.
static const struct note *only_job_note(const struct profile *profile) {
    const struct note *found = NULL;
    for (size_t i = 0; i < profile->notes.count; i++) {
        if (profile->notes.items[i].topic != NOTE_JOB_MEMORY)
            continue;
        if (found)
            return NULL;
        found = &profile->notes.items[i];
    }
    return found && found->figures[RANKS] == (double)profile->ranks.count ? found : NULL;
}

void job_memory_note_sum(struct profile *sum) {
    for (size_t i = 0; i < sum->notes.count; i++)
        if (sum->notes.items[i].topic == NOTE_JOB_MEMORY) {
            profile_note(sum, (struct note){.topic = NOTE_JOB_MEMORY});
            return;
        }
}

struct host_memory *job_memory_hosts(const struct profile *profile, size_t *count) {
    VECTOR(struct host_memory) hosts = {0};
    size_t notes = only_job_note(profile) ? profile->notes.count : 0;
    for (size_t i = 0; i < notes; i++)
        if (profile->notes.items[i].topic == NOTE_HOST_MEMORY)
            VECTOR_PUSH(hosts, host_in(&profile->notes.items[i]));
    *count = hosts.count;
    return hosts.items;
}

static bool is_tighter(const struct host_memory *a, const struct host_memory *b) {
    if (a->kill != b->kill)
        return a->kill > b->kill;
    return fmax(a->peak / a->limit, 0) > fmax(b->peak / b->limit, 0);
}

struct job_memory job_memory_of(const struct profile *profile) {
    const struct host_memory unknown = host_in(&(struct note){.figures[MOMENT] = NAN});
    const struct note *note = only_job_note(profile);
    struct host_memory whole = note ? host_in(note) : unknown;
    struct job_memory job = {whole.peak, whole.moment, whole.at_least, 0, unknown, unknown};
    AUTO_FREE struct host_memory *hosts = job_memory_hosts(profile, &job.hosts);
    for (size_t i = 0; i < job.hosts; i++) {
        if (!i || hosts[i].peak > fmax(job.fullest.peak, 0))
            job.fullest = hosts[i];
        if (!i || is_tighter(&hosts[i], &job.tightest))
            job.tightest = hosts[i];
    }
    return job;
}

const char *memory_limit_words(enum memory_limit kind) {
    static const char *const words[LIMIT_KINDS] = {[LIMIT_UNKNOWN] = "the limit",
                                                   [LIMIT_OF_HOST] = "the host's memory",
                                                   [LIMIT_OF_CGROUP] = "the cgroup's limit",
                                                   [LIMIT_OF_SLURM] = "the Slurm allocation"};
    return words[kind];
}
