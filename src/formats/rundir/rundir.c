#include "formats/rundir/rundir.h"

#include "base/planted.h"
#include "base/text.h"
#include "formats/rundir/job_facts.h"
#include "formats/rundir/liveness.h"
#include "formats/rundir/run_facts.h"
#include "formats/rundir/samples.h"
#include "formats/rundir/timer_notes.h"
#include "formats/rundir/timers.h"
#include "formats/rundir/usage.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

bool rundir_exists(const char *path) {
    DIR *listing = opendir(path);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = is_arena_name(entry->d_name) || !strcmp(entry->d_name, LAUNCH_RECORD_NAME);
    closedir(listing);
    return found;
}

int64_t rundir_started_ns(const char *path) {
    struct inventory inventory;
    struct error ignored;
    inventory_take(&inventory, path, &ignored);
    uint64_t started = inventory_start_unix_ns(&inventory);
    inventory_free(&inventory);
    return (int64_t)started;
}

bool rundir_is_live(const char *path) {
    struct inventory inventory;
    struct error ignored;
    inventory_take(&inventory, path, &ignored);
    bool live =
        inventory.launch.launcher_pid != (uint64_t)getpid() && inventory_launcher_alive(&inventory);
    for (size_t i = 0; i < inventory.images.count; i++)
        live |= inventory.images.items[i].alive &&
                !(inventory.images.items[i].header.flags & ARENA_LAUNCHER);
    inventory_free(&inventory);
    return live;
}

static bool may_be_running(const struct roster_rank *rank) {
    for (size_t i = 0; i < rank->count; i++) {
        const struct image *image = rank->members[i].image;
        if (image->alive ||
            (image->last && !image_has_ended(image) && !is_this_host(image->header.host)))
            return true;
    }
    return false;
}

struct rundir_ranks rundir_count_ranks(const char *path) {
    struct inventory inventory;
    struct roster roster;
    struct error ignored;
    inventory_take(&inventory, path, &ignored);
    roster_make(&roster, &inventory);
    struct rundir_ranks ranks = {.size = roster.size,
                                 .missing = roster.size - (uint32_t)roster.ranks.count};
    for (size_t i = 0; i < roster.ranks.count; i++)
        ranks.running += may_be_running(&roster.ranks.items[i]);
    roster_free(&roster);
    inventory_free(&inventory);
    return ranks;
}

bool rundir_remove(const char *path, struct error *error) {
    if (!is_plain_directory(path))
        return fail(error, "it is no longer the directory that the run made");
    struct inventory inventory;
    bool listed = inventory_take(&inventory, path, error);
    for (size_t i = 0; i < inventory.images.count; i++)
        if (!i || strcmp(inventory.images.items[i].path, inventory.images.items[i - 1].path) != 0)
            unlink(inventory.images.items[i].path);
    for (size_t i = 0; i < inventory.leftovers.count; i++)
        unlink(inventory.leftovers.items[i]);
    if (inventory.launch.run_id) {
        char *record = format_text("%s/" LAUNCH_RECORD_NAME, path);
        unlink(record);
        free(record);
    }
    inventory_free(&inventory);
    return listed && (rmdir(path) == 0 || fail(error, "%s", strerror(errno)));
}

struct reading {
    struct profile *profile;
    const struct inventory *inventory;
    struct samples samples;
    struct timers timers;
    struct dictionary warned_timers;
    bool is_job, program_named;
    uint32_t rank, threads_in_rank;
    struct id_map main_threads; // (rank, process) -> thread; the rank's leaders are process NO_ID
};

static uint32_t add_thread(struct reading *reading, int32_t pid, int32_t tid) {
    struct thread thread = {.rank = reading->rank,
                            .number = reading->threads_in_rank++,
                            .pid = (uint32_t)pid,
                            .tid = (uint32_t)tid};
    return profile_add_thread(reading->profile, thread);
}

// A process's main thread stays one thread across exec, and thread 0 stays one across jobs.
static uint32_t main_thread_of(struct reading *reading, const struct member *member) {
    uint64_t key = id_pair(reading->rank, member->leads ? NO_ID : member->image->process);
    uint32_t thread = id_map_find(&reading->main_threads, key);
    int32_t pid = member->image->header.pid;
    return thread != NO_ID
               ? thread
               : id_map_intern(&reading->main_threads, key, add_thread(reading, pid, pid));
}

// The result is as samples_add takes it.
static struct id_map add_threads(struct reading *reading, const struct member *member,
                                 const struct arena_file *file) {
    int32_t pid = member->image->header.pid;
    uint32_t main_thread = main_thread_of(reading, member);
    struct id_map threads = {0};
    id_map_intern(&threads, 0, main_thread);
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_thread *thread = file->threads.items[i];
        uint32_t id = thread->tid == pid ? main_thread : add_thread(reading, pid, thread->tid);
        reading->profile->threads.items[id].name =
            thread->tid ? profile_bytes(reading->profile, thread->name, sizeof thread->name)
                        : profile_text(reading->profile, "[later threads]");
        id_map_intern(&threads, arena_ref_of(file, thread), id);
    }
    return threads;
}

static void read_image(struct reading *reading, const struct member *member) {
    struct profile *profile = reading->profile;
    const struct image *image = member->image;
    struct arena_file file;
    struct error damage;
    if (!image_read(image, &file, &damage)) {
        profile->complete = false;
        profile_warn(profile, "Only part of a file of the run could be read (%s: %s).",
                     text_base_name(image->path), damage.message);
    }
    // A job is named after what its ranks ran, not after mpirun or a wrapper.
    if (file.command && !reading->program_named &&
        (!reading->is_job || (member->leads && image->last))) {
        describe_command(profile, file.command);
        reading->program_named = true;
    }
    struct id_map threads = add_threads(reading, member, &file);
    struct timer_paths paths;
    timer_paths_build(&paths, profile, &image->header, &file, unseen_ns(reading->inventory, image));
    samples_add(&reading->samples, &image->header, &paths, &threads);
    timers_add(&reading->timers, &paths, &threads);
    add_timer_notes(profile, &image->header, &file, &reading->warned_timers);
    timer_paths_free(&paths);
    id_map_free(&threads);
    arena_file_free(&file);
}

static void read_rank(struct reading *reading, uint32_t rank, const struct roster_rank *listed) {
    reading->rank = rank;
    reading->threads_in_rank = 0;
    for (size_t i = 0; i < listed->count; i++)
        if (listed->members[i].leads)
            main_thread_of(reading, &listed->members[i]);
    for (size_t i = 0; i < listed->count; i++)
        read_image(reading, &listed->members[i]);
}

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

static struct profile *read_run(const struct inventory *inventory) {
    struct profile *profile = profile_new("run-directory");
    struct roster roster;
    roster_make(&roster, inventory);
    struct symbolizer *symbolizer = symbolizer_new(profile);
    struct reading reading = {
        .profile = profile,
        .inventory = inventory,
        .samples = {.profile = profile, .symbolizer = symbolizer},
        .timers = {.profile = profile, .symbolizer = symbolizer},
        .is_job = roster.is_job,
    };
    warn_of_unread_files(profile, inventory);
    describe_run(profile, inventory, &roster);
    reading.program_named = !roster.is_job && profile_fact(profile, FACT_COMMAND);
    for (uint32_t i = 0; i < roster.ranks.count; i++)
        read_rank(&reading, i, &roster.ranks.items[i]);
    explain_missing_counts(profile, &roster);
    describe_usage(profile, inventory, &roster);
    samples_describe(&reading.samples);
    timers_finish(&reading.timers);
    dictionary_free(&reading.warned_timers);
    symbolizer_free(reading.samples.symbolizer);
    id_map_free(&reading.main_threads);
    roster_free(&roster);
    return profile;
}

static bool check_recorded(const struct inventory *inventory, struct error *error) {
    if (inventory->images.count)
        return true;
    if (inventory->unreadable.count)
        return fail(error, "%s", inventory->unreadable.items[0]);
    return fail(error, "no process has recorded anything in this run directory");
}

struct profile *rundir_read(const char *path, struct error *error) {
    struct inventory inventory;
    struct profile *profile = NULL;
    if (inventory_take(&inventory, path, error) && check_recorded(&inventory, error))
        profile = read_run(&inventory);
    inventory_free(&inventory);
    return profile;
}

bool rundir_is_blank(const char *path) {
    struct inventory inventory;
    struct error ignored;
    bool blank = inventory_take(&inventory, path, &ignored) && !inventory.images.count &&
                 !inventory.unreadable.count && !inventory.strangers;
    inventory_free(&inventory);
    return blank;
}
