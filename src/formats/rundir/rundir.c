#include "formats/rundir/rundir.h"

#include "base/text.h"
#include "formats/rundir/inventory.h"
#include "formats/rundir/run_facts.h"
#include "formats/rundir/samples.h"
#include "formats/rundir/timer_notes.h"
#include "formats/rundir/timers.h"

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
        live |= inventory.images.items[i].alive;
    inventory_free(&inventory);
    return live;
}

bool rundir_remove(const char *path, struct error *error) {
    struct inventory inventory;
    bool listed = inventory_take(&inventory, path, error);
    for (size_t i = 0; i < inventory.images.count; i++)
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
    uint32_t rank;
    uint32_t *main_threads; // of each image
};

static uint32_t add_thread(struct reading *reading, int32_t pid, int32_t tid) {
    struct thread thread = {.rank = reading->rank,
                            .number = (uint32_t)reading->profile->threads.count,
                            .pid = (uint32_t)pid,
                            .tid = (uint32_t)tid};
    return profile_add_thread(reading->profile, thread);
}

// A process's main thread stays one thread across exec. The result is as samples_add takes it.
static struct id_map add_threads(struct reading *reading, size_t index,
                                 const struct arena_file *file) {
    const struct image *image = &reading->inventory->images.items[index];
    int32_t pid = image->header.pid;
    uint32_t main_thread = image->previous == NO_ID ? add_thread(reading, pid, pid)
                                                    : reading->main_threads[image->previous];
    reading->main_threads[index] = main_thread;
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

static void read_image(struct reading *reading, size_t index) {
    struct profile *profile = reading->profile;
    const struct image *image = &reading->inventory->images.items[index];
    struct arena_file file;
    struct error damage;
    if (!arena_file_read(&file, image->path, &image->header, &damage)) {
        profile->complete = false;
        profile_warn(profile, "Only part of a file of the run could be read (%s: %s).",
                     text_base_name(image->path), damage.message);
    }
    if (file.command && !profile_fact(profile, FACT_COMMAND))
        describe_command(profile, file.command);
    struct id_map threads = add_threads(reading, index, &file);
    struct timer_paths paths;
    timer_paths_build(&paths, profile, &image->header, &file, unseen_ns(reading->inventory, image));
    samples_add(&reading->samples, &image->header, &paths, &threads);
    timers_add(&reading->timers, &paths, &threads);
    add_timer_notes(profile, &image->header, &file, &reading->warned_timers);
    timer_paths_free(&paths);
    id_map_free(&threads);
    arena_file_free(&file);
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
    struct reading reading = {
        .profile = profile,
        .inventory = inventory,
        .samples = {.profile = profile, .symbolizer = symbolizer_new(profile)},
        .timers = {.profile = profile},
        .rank = profile_add_rank(profile, 0),
        .main_threads = allocate(inventory->images.count, sizeof(uint32_t)),
    };
    warn_of_unread_files(profile, inventory);
    describe_run(profile, reading.rank, inventory);
    for (size_t i = 0; i < inventory->images.count; i++)
        read_image(&reading, i);
    samples_describe(&reading.samples);
    timers_finish(&reading.timers);
    dictionary_free(&reading.warned_timers);
    symbolizer_free(reading.samples.symbolizer);
    free(reading.main_threads);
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
