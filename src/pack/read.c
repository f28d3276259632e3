// Reads a run directory. The leader of a team lists it, every member reads a share of the ranks,
// and the leader joins the parts and hands the result back.
#include "pack/read.h"

#include "base/inputs.h"
#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "layout/memory_log.h"
#include "layout/run.h"
#include "layout/waits.h"
#include "pack/join.h"
#include "rundir/facts/job_facts.h"
#include "rundir/facts/memory_facts.h"
#include "rundir/facts/run_facts.h"
#include "rundir/facts/spawned.h"
#include "rundir/facts/usage.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

struct reading {
    struct team *team;
    struct profile *profile;
    struct inventory inventory; // this and the membership are the leader's alone
    struct membership membership;
    struct orders orders;
    struct part *parts; // its own first; the leader has every member's
    struct spooled *spooled;
    bool has_mpi;
};

static void warn_of_unread_files(struct profile *profile, const struct inventory *inventory) {
    for (size_t i = 0; i < inventory->unreadable.count; i++) {
        profile->complete = false;
        profile_warn(profile, "A file of the run could not be read, and is left out (%s).",
                     inventory->unreadable.items[i]);
    }
    if (inventory->strangers)
        profile_warn(profile, "The run directory also holds %zu file%s of another run, left out.",
                     inventory->strangers, plural((double)inventory->strangers));
}

static bool survey_directory(struct reading *reading, const char *path, struct error *error) {
    struct inventory *inventory = &reading->inventory;
    // The other members may have another working directory.
    char absolute[PATH_MAX];
    if (!inventory_take(inventory, realpath(path, absolute) ?: path, error))
        return false;
    if (!inventory->images.count)
        return fail(error, "%s",
                    inventory->unreadable.count
                        ? inventory->unreadable.items[0]
                        : "no process has recorded anything in this run directory");
    reading->profile = profile_new("run-directory");
    membership_make(&reading->membership, inventory);
    warn_of_unread_files(reading->profile, inventory);
    describe_run(reading->profile, inventory, &reading->membership);
    if (!reading->membership.is_job)
        explain_absent_job(reading->profile, inventory);
    return true;
}

static bool check_reachable(const struct reading *reading, struct error *error) {
    if (team_leads(reading->team) || !reading->orders.list.count ||
        access(reading->orders.list.items[0].image.path, F_OK) == 0)
        return true;
    char host[HOST_NAME_MAX + 1] = "";
    const char *cause = strerror(errno);
    gethostname(host, HOST_NAME_MAX);
    return fail(error, "host %s does not see its files (%s)", host, cause);
}

static bool read_own_part(struct reading *reading, struct error *error) {
    struct team *team = reading->team;
    reading->orders = team_leads(team) ? orders_give(team, reading->profile, &reading->inventory,
                                                     &reading->membership)
                                       : orders_await(team);
    return check_reachable(reading, error) &&
           part_read(reading->parts, &reading->orders, reading->spooled, error);
}

static bool gather_parts(struct reading *reading, struct error *error) {
    struct team *team = reading->team;
    AUTO(buffer_free) struct buffer message = {0};
    bool ok = true;
    if (!team_leads(team)) {
        ok = part_encode(reading->parts, &message, error);
        team_send(team, 0, &message);
    }
    for (uint32_t from = 1; team_leads(team) && from < team->size; from++)
        ok = team_receive(team, from, &message) && ok &&
             part_decode(&reading->parts[from], &message, error);
    return ok;
}

// Which counters find room depends on the ranks before, which a member learns only now.
static bool settle_counters(struct reading *reading, struct error *error) {
    struct team *team = reading->team;
    struct orders *orders = &reading->orders;
    if (team_leads(team))
        orders->counters = choose_counters(reading->parts, team->size);
    team_broadcast(team, &orders->counters);
    if (!orders->counters.size)
        return true;
    for (size_t i = team_leads(team) ? 1 : 0; i < team->size; i++)
        part_free(&reading->parts[i]);
    bool ok = true;
    if (!team_leads(team)) {
        spooled_free(reading->spooled);
        reading->spooled = spooled_new();
        ok = part_read(reading->parts, orders, reading->spooled, error);
    }
    return team_succeeded(team, ok, error) &&
           team_succeeded(team, gather_parts(reading, error), error);
}

static void join(struct reading *reading) {
    struct profile *profile = reading->profile;
    struct timer_totals timers = join_parts(profile, reading->parts, reading->team->size);
    struct sample_totals samples = {.rate = reading->orders.sampling.rate};
    for (size_t i = 0; i < reading->team->size; i++) {
        const struct part *part = &reading->parts[i];
        for (size_t batch = 0; batch < part->batches.count; batch++)
            sample_totals_add(&samples, &part->batches.items[batch]);
        raise_cpu_to_samples(profile, &reading->membership, part->profile);
    }
    explain_missing_counts(profile, &reading->membership);
    describe_spawned_ranks(profile, &reading->membership);
    describe_memory(profile, &reading->inventory, &reading->membership);
    describe_usage(profile, &reading->inventory, &reading->membership);
    samples_describe(profile, &samples);
    timers_describe(profile, &timers);
    reading->has_mpi = timers.has_mpi;
}

static bool hand_back(struct reading *reading, struct error *error) {
    struct team *team = reading->team;
    AUTO(buffer_free) struct buffer message = {0};
    bool ok = !team_leads(team) || nprof_encode(reading->profile, &message, error);
    if (team_broadcast(team, &message) && !team_leads(team))
        ok = (reading->profile = nprof_read((const uint8_t *)message.data, message.size, error));
    reading->has_mpi = team_any(team, reading->has_mpi);
    return ok;
}

static void attach_cells(struct reading *reading) {
    struct profile *profile = reading->profile;
    struct table_placement placements[PART_TABLES];
    find_part(profile, reading->parts, reading->has_mpi, placements);
    for (uint32_t i = 0; i < PART_TABLES; i++)
        spooled_serve(reading->spooled, reading->parts->profile, i, placements[i]);
    profile->team = reading->team;
    spooled_serve_extras(reading->spooled, profile, reading->parts->profile);
    profile->source = reading->spooled;
    profile->free_source = spooled_free;
}

static bool read_run(struct reading *reading, const char *path, struct error *error) {
    struct team *team = reading->team;
    if (!team_succeeded(team, !team_leads(team) || survey_directory(reading, path, error), error) ||
        !team_succeeded(team, read_own_part(reading, error), error) ||
        !team_succeeded(team, gather_parts(reading, error), error) ||
        !settle_counters(reading, error))
        return false;
    if (team_leads(team))
        join(reading);
    return team->size == 1 || team_succeeded(team, hand_back(reading, error), error);
}

static bool is_file_of_run(const char *name) {
    return is_arena_name(name) || strstr(name, RUN_POOL_SUFFIX) || strstr(name, RUN_WAITS_SUFFIX) ||
           strstr(name, RUN_MEMORY_SUFFIX) || !strcmp(name, LAUNCH_RECORD_NAME);
}

struct profile *rundir_read(const char *path, struct team *team, struct error *error) {
    inputs_add_folder(path, is_file_of_run);
    struct reading reading = {.team = team,
                              .parts = allocate(team->size, sizeof *reading.parts),
                              .spooled = spooled_new()};
    bool ok = read_run(&reading, path, error);
    if (ok) {
        attach_cells(&reading);
    } else {
        profile_free(reading.profile);
        spooled_free(reading.spooled);
    }
    for (size_t i = 0; i < team->size; i++)
        part_free(&reading.parts[i]);
    free(reading.parts);
    orders_free(&reading.orders);
    membership_free(&reading.membership);
    inventory_free(&reading.inventory);
    return ok ? reading.profile : NULL;
}
