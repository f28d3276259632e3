#include "rundir/facts/run_facts.h"

#include "base/text.h"
#include "rundir/facts/delay.h"
#include "rundir/facts/endings.h"
#include "rundir/facts/job_facts.h"
#include "rundir/facts/unfit_notes.h"
#include "rundir/files/liveness.h"

#include <math.h>
#include <pwd.h>
#include <string.h>
#include <time.h>

void describe_command(struct profile *profile, const struct arena_command *command) {
    AUTO_FREE char *text = copy_bytes(command->text, command->text_size);
    AUTO(buffer_free) struct buffer line = {0};
    for (size_t at = strlen(text) + 1; at < command->text_size; at += strlen(text + at) + 1) {
        AUTO_FREE char *word = text_shell_word(text + at);
        buffer_printf(&line, "%s%s", line.size ? " " : "", word);
    }
    profile_set_fact(profile, FACT_PROGRAM, text_base_name(text));
    if (!profile_fact(profile, FACT_COMMAND))
        profile_set_fact(profile, FACT_COMMAND, buffer_text(&line));
}

static void describe_date(struct profile *profile, uint64_t unix_ns) {
    time_t seconds = (time_t)(unix_ns / 1000000000);
    struct tm parts;
    char date[32];
    if (gmtime_r(&seconds, &parts) && strftime(date, sizeof date, "%FT%TZ", &parts))
        profile_set_fact(profile, FACT_DATE, date);
}

static void describe_setting(struct profile *profile, const struct arena_header *header) {
    const struct passwd *user = is_this_host(header->host) ? getpwuid(header->user_id) : NULL;
    AUTO_FREE char *number = format_text("%u", header->user_id);
    profile_set_fact(profile, FACT_USER, user ? user->pw_name : number);
    profile_set_fact(profile, FACT_ARCHITECTURE, header->machine);
    profile_set_fact(profile, FACT_VERSION, header->tool_version);
}

// A process that is writing to this very file is alive now, even if it sleeps.
static uint64_t latest_heartbeat_ns(const struct image *image) {
    const struct arena_header *header = &image->header;
    bool is_live = image->alive && !(header->flags & ARENA_SNAPSHOT);
    uint64_t now = is_live ? moment_of_mapping(image->local_pid, image->path) : 0;
    return now > header->heartbeat_ns ? now : header->heartbeat_ns;
}

// Since the run began.
static double last_seen_ns(const struct image *image, uint64_t run_start_unix_ns) {
    const struct arena_header *header = &image->header;
    uint64_t seen = header->end_ns ? header->end_ns : latest_heartbeat_ns(image);
    return (double)((int64_t)header->start_unix_ns - (int64_t)run_start_unix_ns) +
           (seen > header->start_ns ? (double)(seen - header->start_ns) : 0);
}

double last_known_ns(const struct inventory *inventory, const struct image *image) {
    const struct arena_header *header = &image->header;
    const struct launch_record *launch = &inventory->launch;
    if (header->end_ns)
        return (double)header->end_ns;
    double seen = fmax(fmax((double)latest_heartbeat_ns(image), (double)header->latest_tick_ns),
                       fmax((double)header->mpi_began_ns, (double)header->mpi_ending_ns));
    // A snapshot's timers may have ended since, so only a live arena is carried forward.
    if (!image->last || (header->flags & ARENA_SNAPSHOT) ||
        !inventory_was_launched(inventory, image) || !launch->host ||
        strcmp(header->host, launch->host) != 0)
        return seen;
    double delay = (double)(int64_t)(header->start_unix_ns - launch->start_unix_ns);
    return fmax(seen, (double)header->start_ns - delay + (double)launch->wall_ns);
}

double unseen_ns(const struct inventory *inventory, const struct image *image) {
    if (image->header.ending != ARENA_RUNNING || !image->last)
        return 0;
    return last_known_ns(inventory, image) - (double)image->header.latest_tick_ns;
}

double cpu_of_ranks(const struct profile *profile) {
    double sum = 0;
    for (size_t i = 0; i < profile->ranks.count; i++)
        sum += fmax(profile->ranks.items[i].cpu, 0);
    return sum;
}

static void describe_only_rank(struct profile *profile, const struct inventory *inventory,
                               const struct membership *membership) {
    struct rank *rank = &profile->ranks.items[0];
    const struct launch_record *launch = &inventory->launch;
    double wall_ns = (double)launch->wall_ns, peak = (double)launch->peak_memory;
    double recorded_ns = 0;
    bool withdrawn = false; // which has a warning of its own
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct image *image = membership->members.items[i].image;
        wall_ns = fmax(wall_ns, last_seen_ns(image, inventory_start_unix_ns(inventory)));
        peak = fmax(peak, (double)image->header.peak_rss);
        withdrawn |= image->header.flags & ARENA_WITHDRAWN;
        recorded_ns += (double)image->header.cpu_ns;
    }
    // The launcher's figure lacks processes that outlived it; the arenas' lacks unrecorded ones.
    double cpu_ns = fmax((double)launch->cpu_ns, recorded_ns), unrecorded_ns = cpu_ns - recorded_ns;
    rank->wall = wall_ns > 0 ? wall_ns * 1e-9 : NAN;
    rank->cpu = cpu_ns > 0 ? cpu_ns * 1e-9 : NAN;
    rank->peak_memory = peak > 0 ? peak : NAN;
    if (!withdrawn && !launch->delay_ns && unrecorded_ns > 0)
        profile_note(
            profile,
            (struct note){
                NOTE_UNRECORDED_CPU,
                .figures = {[CPU_LEFT_OUT] = unrecorded_ns * 1e-9, [CPU_IN_ALL] = rank->cpu}});
}

static void count_processes(struct profile *profile, const struct membership *membership) {
    double processes = 0;
    for (size_t i = 0; i < membership->members.count; i++)
        processes += membership->members.items[i].image->last;
    profile_set_counter(profile, COUNTER_PROCESSES, "count", processes);
}

static void copy_facts(struct profile *profile, const struct launch_record *launch) {
    for (size_t i = 0; i < launch->facts.count; i++)
        profile_set_fact(profile, launch->facts.items[i].key, launch->facts.items[i].value);
}

void describe_launch(struct profile *profile, const struct launch_record *launch) {
    copy_facts(profile, launch);
    describe_date(profile, launch->start_unix_ns);
    describe_launch_ending(profile, launch);
}

void describe_run(struct profile *profile, const struct inventory *inventory,
                  const struct membership *membership) {
    const struct launch_record *launch = &inventory->launch;
    if (!launch->run_id)
        describe_setting(profile, &membership->members.items[0].image->header);
    copy_facts(profile, launch);
    describe_date(profile, inventory_start_unix_ns(inventory));
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct rank_members *listed = &membership->ranks.items[i];
        uint32_t rank = profile_add_rank(profile, listed->number);
        profile->ranks.items[rank].host =
            profile_text(profile, listed->members[0].image->header.host);
    }
    describe_endings(profile, inventory, membership);
    describe_unfit_programs(profile, inventory);
    count_processes(profile, membership);
    if (membership->is_job)
        describe_job(profile, inventory, membership);
    else
        describe_only_rank(profile, inventory, membership);
    describe_delay(profile, inventory, membership);
}
