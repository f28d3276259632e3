#include "rundir/facts/membership.h"

#include "rundir/facts/spawned.h"

static bool is_launcher(const struct image *image) {
    return image->header.flags & ARENA_LAUNCHER;
}

// An image tells its own rank, or takes that of the image it came from. A program that started MPI
// without a launcher leaves its children a rank but no size, which makes no job of them.
static struct member place_image(const struct image *images, const struct member *placed,
                                 uint32_t index) {
    const struct image *image = &images[index];
    const struct arena_header *header = &image->header;
    struct member member = {.image = image, .rank = NO_RANK};
    uint32_t origin = image_origin(image);
    bool inherits = origin != NO_ID && !is_launcher(&images[origin]);
    if (is_launcher(image))
        return member;
    if (header->rank < 0 || (inherits && header->job_size < 0)) {
        member = inherits ? placed[origin] : member;
        member.image = image;
        return member;
    }
    member.rank = (uint32_t)header->rank;
    member.job = header->job_key;
    if (!member.job)
        member.job = inherits && placed[origin].rank == member.rank ? placed[origin].job : index;
    return member;
}

// A rank's fork that only starts a daemon is no part of the rank.
static void drop_daemon_starters(const struct inventory *inventory, struct member *placed) {
    const struct image *images = inventory->images.items;
    for (size_t i = 0; i < inventory->images.count; i++) {
        uint32_t previous = images[i].previous;
        if (is_launcher(&images[i]) && previous != NO_ID &&
            (images[previous].header.flags & ARENA_FORKED) && !images[previous].header.mpi_began_ns)
            placed[previous].rank = NO_RANK;
    }
}

// Beside a job that used MPI, one that did not is a helper: `mpirun hostname`, or the step that
// runs the script. Returns whether any used it.
static bool drop_jobs_without_mpi(struct member *placed, size_t count) {
    AUTO(id_map_free) struct id_map used = {0};
    for (size_t i = 0; i < count; i++)
        if (placed[i].rank != NO_RANK && placed[i].image->header.mpi_began_ns)
            id_map_intern(&used, placed[i].job, 0);
    bool any = used.count > 0;
    for (size_t i = 0; any && i < count; i++) {
        uint64_t key = placed[i].image->header.job_key;
        if (key && key == placed[i].job && id_map_find(&used, key) == NO_ID)
            placed[i].rank = NO_RANK;
    }
    return any;
}

// A job whose tasks start another job's ranks, as in `srun torchrun`, is only a launcher.
static void drop_starting_jobs(const struct inventory *inventory, struct member *placed) {
    const struct image *images = inventory->images.items;
    size_t count = inventory->images.count;
    AUTO_FREE uint32_t *enclosing =
        allocate(count, sizeof *enclosing); // the nearest image in a rank
    AUTO(id_map_free) struct id_map starters = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t origin = image_origin(&images[i]);
        uint32_t outer = origin == NO_ID ? NO_ID : enclosing[origin];
        enclosing[i] = placed[i].rank == NO_RANK ? outer : i;
        if (enclosing[i] == i && outer != NO_ID && images[i].header.job_key &&
            images[outer].header.job_key && placed[outer].job != placed[i].job)
            id_map_intern(&starters, placed[outer].job, 0);
    }
    for (size_t i = 0; i < count; i++)
        if (id_map_find(&starters, placed[i].job) != NO_ID)
            placed[i].rank = NO_RANK;
}

static bool has_rank(const struct member *placed, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (placed[i].rank != NO_RANK)
            return true;
    return false;
}

// Launchers count only where there is nothing else to show.
static void make_one_rank(const struct inventory *inventory, struct member *placed) {
    size_t count = inventory->images.count;
    for (size_t i = 0; i < count; i++)
        placed[i].rank = is_launcher(placed[i].image) ? NO_RANK : 0;
    drop_daemon_starters(inventory, placed);
    if (!has_rank(placed, count))
        for (size_t i = 0; i < count; i++)
            placed[i].rank = 0;
}

static int by_rank_job_and_start(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->job != b->job)
        return a->job < b->job ? -1 : 1;
    return (a->image > b->image) - (a->image < b->image);
}

static void group_by_rank(struct membership *membership) {
    qsort(membership->members.items, membership->members.count, sizeof(struct member),
          by_rank_job_and_start);
    for (size_t i = 0; i < membership->members.count; i++) {
        const struct member *member = &membership->members.items[i];
        if (i == 0 || member[-1].rank != member->rank)
            VECTOR_PUSH(membership->ranks, (struct rank_members){member->rank, member, 0});
        membership->ranks.items[membership->ranks.count - 1].count++;
        int32_t size = membership->is_job ? member->image->header.job_size : 1;
        if (size > 0 && member->first_rank + (uint32_t)size > membership->size)
            membership->size = member->first_rank + (uint32_t)size;
        if (member->rank >= membership->size)
            membership->size = member->rank + 1;
    }
}

size_t membership_job_length(const struct rank_members *rank, size_t first) {
    size_t end = first;
    while (end < rank->count && rank->members[end].job == rank->members[first].job)
        end++;
    return end - first;
}

// Without the shim's word, the program is taken to be the rank's busiest process.
static void choose_leaders(const struct membership *membership, const struct member *members,
                           size_t count, bool *process_leads) {
    const struct image *chosen = members[0].image;
    bool began = false;
    for (size_t i = 0; membership->is_job && i < count; i++) {
        const struct image *image = members[i].image;
        if (image->header.mpi_began_ns)
            began = process_leads[image->process] = true;
        if (image->header.cpu_ns > chosen->header.cpu_ns)
            chosen = image;
    }
    process_leads[chosen->process] |= !began;
}

static void mark_leaders(struct membership *membership, size_t image_count) {
    AUTO_FREE bool *process_leads = allocate(image_count, sizeof *process_leads);
    for (size_t i = 0; i < membership->ranks.count; i++) {
        const struct rank_members *rank = &membership->ranks.items[i];
        for (size_t first = 0, length; first < rank->count; first += length) {
            length = membership_job_length(rank, first);
            choose_leaders(membership, rank->members + first, length, process_leads);
        }
    }
    for (size_t i = 0; i < membership->members.count; i++)
        membership->members.items[i].leads =
            process_leads[membership->members.items[i].image->process];
}

void membership_make(struct membership *membership, const struct inventory *inventory) {
    *membership = (struct membership){0};
    size_t count = inventory->images.count;
    if (count == 0)
        return;
    AUTO_FREE struct member *placed = allocate(count, sizeof *placed);
    for (uint32_t i = 0; i < count; i++)
        placed[i] = place_image(inventory->images.items, placed, i);
    drop_daemon_starters(inventory, placed);
    membership->has_counts = drop_jobs_without_mpi(placed, count);
    if (!membership->has_counts)
        drop_starting_jobs(inventory, placed);
    membership->is_job = has_rank(placed, count);
    if (membership->is_job)
        number_spawned_ranks(inventory, placed);
    else
        make_one_rank(inventory, placed);
    for (size_t i = 0; i < count; i++)
        if (placed[i].rank == NO_RANK)
            membership->outside_cpu_ns += (double)placed[i].image->header.cpu_ns;
        else
            VECTOR_PUSH(membership->members, placed[i]);
    group_by_rank(membership);
    mark_leaders(membership, count);
}

void membership_free(struct membership *membership) {
    VECTOR_FREE(membership->members);
    VECTOR_FREE(membership->ranks);
}
