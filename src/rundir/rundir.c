#include "rundir/rundir.h"

#include "base/planted.h"
#include "rundir/facts/membership.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Stops at `enough`.
static size_t count_files(const char *path, size_t enough) {
    DIR *listing = opendir(path);
    if (!listing)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; count < enough && (entry = readdir(listing));)
        count += is_arena_name(entry->d_name) || !strcmp(entry->d_name, LAUNCH_RECORD_NAME);
    closedir(listing);
    return count;
}

bool rundir_exists(const char *path) {
    return count_files(path, 1) > 0;
}

size_t rundir_count_files(const char *path) {
    return count_files(path, SIZE_MAX);
}

static __int128_t in_ns(struct timespec time) {
    return (__int128_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

// Opening every arena is the last resort, since there may be many thousands.
bool rundir_started_after(const char *path, struct timespec moment) {
    AUTO(inventory_free) struct inventory inventory = {0};
    struct error ignored;
    struct stat status;
    launch_record_read(&inventory.launch, path, &ignored);
    if (!inventory.launch.run_id && !stat(path, &status) &&
        in_ns(status.st_mtim) >= in_ns(moment)) {
        inventory_free(&inventory);
        inventory_take(&inventory, path, &ignored);
    }
    uint64_t started = inventory_start_unix_ns(&inventory);
    return started && started > in_ns(moment);
}

bool rundir_is_live(const char *path) {
    AUTO(inventory_free) struct inventory inventory;
    struct error ignored;
    inventory_take_only(&inventory, path, SLOTS_OF_THE_LIVING, &ignored);
    bool live = inventory_has_other_launcher(&inventory);
    for (size_t i = 0; i < inventory.images.count; i++)
        live |= inventory.images.items[i].alive &&
                !(inventory.images.items[i].header.flags & ARENA_LAUNCHER);
    return live;
}

static bool may_be_running(const struct rank_members *rank) {
    for (size_t i = 0; i < rank->count; i++) {
        const struct image *image = rank->members[i].image;
        if (image->alive || image->out_of_sight)
            return true;
    }
    return false;
}

struct rundir_ranks rundir_count_ranks(const char *path) {
    AUTO(inventory_free) struct inventory inventory;
    AUTO(membership_free) struct membership membership;
    struct error ignored;
    inventory_take(&inventory, path, &ignored);
    membership_make(&membership, &inventory);
    struct rundir_ranks ranks = {.size = membership.size,
                                 .missing = membership.size - (uint32_t)membership.ranks.count};
    for (size_t i = 0; i < membership.ranks.count; i++) {
        ranks.running += may_be_running(&membership.ranks.items[i]);
        ranks.any_spawned |= membership.ranks.items[i].members->first_rank > 0;
    }
    return ranks;
}

bool rundir_remove(const char *path, struct error *error) {
    if (!is_plain_directory(path))
        return fail(error, "it is no longer the directory that the run made");
    AUTO(inventory_free) struct inventory inventory;
    bool listed = inventory_take_only(&inventory, path, ONE_SLOT_A_POOL, error);
    for (size_t i = 0; i < inventory.images.count; i++)
        if (!i || strcmp(inventory.images.items[i].path, inventory.images.items[i - 1].path) != 0)
            unlink(inventory.images.items[i].path);
    for (size_t i = 0; i < inventory.leftovers.count; i++)
        unlink(inventory.leftovers.items[i]);
    if (inventory.launch.run_id) {
        AUTO_FREE char *record = format_text("%s/" LAUNCH_RECORD_NAME, path);
        unlink(record);
    }
    return listed && (rmdir(path) == 0 || fail(error, "%s", strerror(errno)));
}

bool rundir_is_blank(const char *path) {
    AUTO(inventory_free) struct inventory inventory;
    struct error ignored;
    return inventory_take_only(&inventory, path, ONE_SLOT_A_POOL, &ignored) &&
           !inventory.images.count && !inventory.unreadable.count && !inventory.strangers;
}
