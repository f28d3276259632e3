#include "watcher/meter/meter.h"

#include "base/clock.h"
#include "base/text.h"
#include "layout/process_identity.h"
#include "watcher/family.h"
#include "watcher/meter/confines.h"
#include "watcher/meter/history.h"
#include "watcher/meter/survey.h"
#include "watcher/pause.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

// Times are in nanoseconds, and sizes in MEMORY_LOG_UNIT.
#define SHARE_FOR_LOOKS 7e-4 // of a core, for each process that runs
#define SHARE_FOR_CENSUSES 2e-4
#define FIRST_CREDIT 3e7 // of each; pays for the detail of a short run
#define SHORTEST_PAUSE 2e6
#define USUAL_PAUSE 2.5e8
#define LOOKS_PER_AGE 4
#define LEAST_STEP 4096.0  // while memory grows, it is looked at after this much, or 3%
#define LEAST_DOUBT 1024.0 // that is worth a census, or 4%
#define SEARCH_REST_PER_COST 50
#define SEARCH_ANYWAY (2 * NS_PER_SECOND) // a container may show a made-up /proc/loadavg
#define KILLS_PAUSE NS_PER_SECOND
#define LONGEST_DEATH (10 * NS_PER_SECOND) // a killed process takes a while to give its pages back

struct meter {
    const struct meter_settings *settings;
    struct ledger ledger;
    struct family host; // empty: it only tells of new processes
    bool search_is_owed;
    struct confines confines;
    struct memory_log log;
    uint64_t started_ns, cpu_ns; // other moments are dates, which follow the monotonic clock
    double cores, look_credit, census_credit, pause;
    uint64_t next_search, last_census;
    uint64_t kills, kills_read, kills_rose;
    uint64_t saved, peak, saved_peak;
    struct memory_level saved_level;
};

char *meter_make_log(const char *directory) {
    struct utsname system;
    uname(&system);
    AUTO_FREE char *path = format_text("%s/%s-%d-%" PRIu64 RUN_MEMORY_SUFFIX, directory,
                                       system.nodename, getpid(), clock_ns(CLOCK_REALTIME));
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (file < 0)
        return NULL;
    close(file);
    return copy_text(path);
}

static void save(struct meter *meter) {
    meter->saved = meter->log.latest_unix_ns;
    meter->saved_peak = meter->peak;
    meter->saved_level = meter->log.latest;
    int file = open(meter->settings->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return;
    (void)!pwrite(file, &meter->log, memory_log_size(&meter->log), 0); // or the older one stands
    close(file);
}

// A new peak is saved at once, since a kill may follow. The rest spares a shared filesystem.
static bool is_worth_saving(const struct meter *meter) {
    const struct memory_log *log = &meter->log;
    uint64_t waited = log->latest_unix_ns - meter->saved;
    double now = (double)memory_level_total(log->latest);
    bool changed = fabs(now - (double)memory_level_total(meter->saved_level)) > now / 50;
    return meter->peak > meter->saved_peak + meter->saved_peak / 50 ||
           waited >= MEMORY_LOG_HEARTBEAT_NS ||
           (changed && waited >= (log->latest_unix_ns - log->start_unix_ns) / 8);
}

// The count may be that of a wider group, so only a rise just before a loss of ours is evidence.
static void count_kills(struct meter *meter, uint64_t now, bool lost_one) {
    if (!lost_one && now - meter->kills_read < KILLS_PAUSE)
        return;
    uint64_t kills = confines_oom_kills(&meter->confines);
    meter->kills_read = now;
    if (kills > meter->kills)
        meter->kills_rose = now;
    meter->kills = kills;
    if (lost_one && now - meter->kills_rose < LONGEST_DEATH) {
        meter->log.oom_kills++;
        meter->kills_rose = 0;
        meter->saved = 0;
    }
}

static bool needs_census(const struct meter *meter, struct memory_level level, uint64_t now) {
    double total = (double)memory_level_total(level), notable = fmax(total * 0.04, LEAST_DOUBT);
    if (!meter->settings->has_peers)
        return (double)level.anonymous + level.mapped_share + level.doubt > total + notable;
    bool is_stale = now - meter->last_census > (now - meter->log.start_unix_ns) / 8;
    return level.doubt > notable || (is_stale && level.mapped_share > notable);
}

// Half of the credit is kept for when the doubt has stopped growing, and a census will last.
static bool affords_census(const struct meter *meter, struct memory_level level, uint64_t now) {
    bool is_settled = level.doubt <= meter->log.latest.doubt + meter->log.latest.doubt / 100;
    bool has_rested = now - meter->last_census > (now - meter->log.start_unix_ns) / 4;
    return meter->census_credit > (is_settled && has_rested ? 0 : FIRST_CREDIT / 2);
}

static void take_census_if_due(struct meter *meter, uint64_t now) {
    struct memory_level before = ledger_level(&meter->ledger);
    if (!affords_census(meter, before, now) || !needs_census(meter, before, now))
        return;
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    bool whole = survey_census(&meter->ledger);
    uint64_t cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu;
    meter->census_credit -= (double)cost;
    meter->cpu_ns += cost;
    if (whole && meter->settings->has_peers &&
        before.mapped_share >= meter->log.latest.mapped_share)
        history_cap_share(&meter->log, meter->last_census,
                          ledger_level(&meter->ledger).mapped_share);
    meter->last_census = now;
}

static void search_if_due(struct meter *meter, uint64_t now) {
    if (now < meter->next_search && meter->ledger.accounts.count)
        return;
    // A process has its number a moment before it is listed, so one more search follows.
    bool owed = meter->search_is_owed;
    meter->search_is_owed = family_may_have_grown(&meter->host);
    if (!meter->search_is_owed && !owed && now < meter->next_search + SEARCH_ANYWAY)
        return;
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    survey_search(&meter->ledger, meter->settings->root == getpid());
    meter->next_search = now + SEARCH_REST_PER_COST * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu);
}

// The top of a climb lies between two looks, where only the kernel's marks have seen it.
static void record_summit(struct meter *meter) {
    struct memory_log *log = &meter->log;
    struct memory_summit summit = meter->ledger.summit;
    summit.unix_ns = log->latest_unix_ns;
    summit.level = log->latest;
    summit.level.anonymous += ledger_last_climb(&meter->ledger);
    history_add_spike(log, summit.level);
    uint64_t total = memory_level_total(summit.level);
    meter->peak = MAX(meter->peak, total);
    if (summit.climbers[0].pid && total > memory_level_total(log->summit.level)) {
        log->summit = summit;
        meter->saved_peak = 0;
    }
}

static void record(struct meter *meter, uint64_t now) {
    struct memory_log *log = &meter->log;
    struct memory_level spike = ledger_spike(&meter->ledger);
    record_summit(meter);
    history_add(log, now, ledger_level(&meter->ledger));
    history_add_spike(log, spike);
    ledger_update_marks(&meter->ledger, log->marks);
    uint64_t highest = memory_level_total(log->bins[log->bin_count - 1]);
    meter->peak = MAX(meter->peak, highest);
    for (size_t i = 0; i < meter->ledger.accounts.count; i++)
        if (meter->ledger.accounts.items[i].now.address_peak > log->address_peak)
            log->address_peak = meter->ledger.accounts.items[i].now.address_peak;
}

// `growth` is over `elapsed`, the time since the previous look.
static void plan_pause(struct meter *meter, double elapsed, double growth) {
    double running = 0;
    for (size_t i = 0; i < meter->ledger.accounts.count; i++)
        running += meter->ledger.accounts.items[i].now.runs;
    double cores = fmax(fmin(running, meter->cores), 1), share = SHARE_FOR_LOOKS * cores;
    uint64_t cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    double cost = (double)(cpu - meter->cpu_ns);
    meter->cpu_ns = cpu;
    meter->look_credit = fmin(meter->look_credit + share * elapsed - cost, FIRST_CREDIT);
    meter->census_credit =
        fmin(meter->census_credit + SHARE_FOR_CENSUSES * cores * elapsed, FIRST_CREDIT);

    double age = (double)(meter->log.latest_unix_ns - meter->log.start_unix_ns);
    double wanted = fmin(fmin(age / LOOKS_PER_AGE, USUAL_PAUSE), 2 * meter->pause);
    if (growth > 0) { // a level well under the peak need not be known closely
        double level = (double)memory_level_total(meter->log.latest);
        double step = fmax(fmax(level * 0.03, LEAST_STEP), ((double)meter->peak - level) / 2);
        wanted = fmin(wanted, elapsed * step / growth);
    }
    // Slows down by degrees as the credit runs out, and further to pay off a debt.
    double spent = 1 - meter->look_credit / FIRST_CREDIT;
    double affordable = fmin(pow(spent, 4) * cost / share, age / LOOKS_PER_AGE);
    meter->pause = fmax(fmax(wanted, affordable), SHORTEST_PAUSE);
}

static uint64_t date_now(const struct meter *meter) {
    return meter->log.start_unix_ns + (clock_ns(CLOCK_MONOTONIC) - meter->started_ns);
}

static void look(struct meter *meter) {
    uint64_t now = date_now(meter), elapsed = now - meter->log.latest_unix_ns;
    double before = (double)memory_level_total(meter->log.latest);
    search_if_due(meter, now);
    count_kills(meter, now, survey_look(&meter->ledger));
    take_census_if_due(meter, now);
    record(meter, now);
    if (is_worth_saving(meter))
        save(meter);
    plan_pause(meter, (double)elapsed, (double)memory_level_total(meter->log.latest) - before);
}

static void begin(struct meter *meter, const struct meter_settings *settings) {
    *meter = (struct meter){.settings = settings,
                            .host = family_of(getpid()),
                            .confines = confines_find(),
                            .started_ns = clock_ns(CLOCK_MONOTONIC),
                            .cores = (double)sysconf(_SC_NPROCESSORS_ONLN),
                            .look_credit = FIRST_CREDIT,
                            .census_credit = FIRST_CREDIT,
                            .pause = SHORTEST_PAUSE};
    uint64_t now = meter->last_census = clock_ns(CLOCK_REALTIME);
    meter->kills = confines_oom_kills(&meter->confines);
    meter->log = (struct memory_log){.magic = MEMORY_LOG_MAGIC,
                                     .root = settings->root,
                                     .pid_namespace = own_pid_namespace(),
                                     .start_unix_ns = now,
                                     .latest_unix_ns = now,
                                     .limits = meter->confines.limits,
                                     .shift = MEMORY_LOG_FIRST_SHIFT};
    struct utsname system;
    uname(&system);
    snprintf(meter->log.host, sizeof meter->log.host, "%s", system.nodename);
    snprintf(meter->log.run_id, sizeof meter->log.run_id, "%s", settings->run_id);
    if (settings->root != getpid())
        ledger_open_account(&meter->ledger, settings->root);
}

void meter_run(const struct meter_settings *settings, sem_t *stop) {
    struct meter meter;
    begin(&meter, settings);
    bool is_launcher = settings->root == getpid(), stopped = false;
    while (!stopped && (is_launcher || meter.ledger.accounts.count)) {
        uint64_t pause = (uint64_t)meter.pause;
        stopped = is_launcher ? is_stopped_within(stop, pause)
                              : is_stopped_in_pause(stop, settings->root, pause);
        look(&meter);
    }
    count_kills(&meter, date_now(&meter), true); // the program may have died before it was found
    meter.log.ended = 1;
    save(&meter);
    VECTOR_FREE(meter.ledger.accounts);
    family_free(&meter.host);
    free(meter.confines.kills_path);
}
