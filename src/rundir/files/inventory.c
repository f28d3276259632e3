#include "rundir/files/inventory.h"

#include "base/hash.h"
#include "base/words.h"
#include "layout/memory_log.h"
#include "layout/process_identity.h"
#include "layout/run.h"
#include "layout/unfit.h"
#include "layout/waits.h"
#include "rundir/files/liveness.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SLOTS_PER_READ = 32
};

bool is_arena_name(const char *name) {
    return ends_with(name, RUN_ARENA_SUFFIX);
}

static void note_unreadable(struct inventory *inventory, const char *name,
                            const struct error *error) {
    VECTOR_PUSH(inventory->unreadable, format_text("%s: %s", name, error->message));
}

void image_free(struct image *image) {
    free(image->path);
    free(image->slot);
}

bool image_read(const struct image *image, struct arena_file *file, struct error *error) {
    return image->slot ? arena_file_copy(file, image->slot, &image->header, error)
                       : arena_file_read(file, image->path, &image->header, error);
}

static bool may_be_alive(const struct image *image) {
    return is_own_pid_namespace(image->header.pid_namespace)
               ? process_id_is_in_use((uint64_t)image->header.pid)
               : !image_has_ended(image);
}

static bool take_slot(struct inventory *inventory, const char *path, off_t offset, const char *slot,
                      size_t size, struct error *error) {
    struct image image = {.offset = offset, .previous = NO_ID};
    memcpy(&image.header, slot, size < sizeof image.header ? size : sizeof image.header);
    if (!arena_check_header(&image.header, size, error))
        return false;
    if (!image.header.magic)
        return true;
    if (image.header.used > size)
        return fail(error, "an arena overruns its slot");
    if (inventory->slots == SLOTS_OF_THE_LIVING && !may_be_alive(&image))
        return true;
    image.path = copy_text(path);
    image.slot = copy_bytes(slot, image.header.used);
    VECTOR_PUSH(inventory->images, image);
    return true;
}

// One damaged slot does not hide the others. The error is that of the last.
static bool take_slots(struct inventory *inventory, const char *path, int pool,
                       struct error *error) {
    struct stat status;
    if (fstat(pool, &status) != 0 || !S_ISREG(status.st_mode))
        return fail(error, "it is not a regular file");
    char block[SLOTS_PER_READ * RUN_SLOT_SIZE];
    bool sound = true;
    size_t count_before = inventory->images.count;
    for (off_t start = 0; start < status.st_size; start += (off_t)sizeof block) {
        ssize_t size = pread(pool, block, sizeof block, start);
        if (size < 0)
            return fail(error, "%s", strerror(errno));
        for (ssize_t at = 0; at < size; at += RUN_SLOT_SIZE) {
            size_t present = size - at < RUN_SLOT_SIZE ? (size_t)(size - at) : RUN_SLOT_SIZE;
            if (!take_slot(inventory, path, start + at, block + at, present, error))
                sound = fail_in(error, "the slot at byte %jd", (intmax_t)(start + at));
            if (inventory->slots == ONE_SLOT_A_POOL && inventory->images.count > count_before)
                return sound;
        }
    }
    return sound;
}

static void take_pool(struct inventory *inventory, const char *directory, const char *name) {
    AUTO_FREE char *path = format_text("%s/%s", directory, name);
    size_t count_before = inventory->images.count;
    struct error error;
    int pool = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool sound =
        pool >= 0 ? take_slots(inventory, path, pool, &error) : fail(&error, "%s", strerror(errno));
    if (pool >= 0)
        close(pool);
    if (!sound)
        note_unreadable(inventory, name, &error);
    else if (inventory->images.count == count_before && inventory->slots != SLOTS_OF_THE_LIVING)
        VECTOR_PUSH(inventory->leftovers, copy_text(path));
}

static void take_file(struct inventory *inventory, const char *directory, const char *name) {
    bool partial = ends_with(name, RUN_ARENA_SUFFIX RUN_PARTIAL_SUFFIX);
    if (!partial && !is_arena_name(name))
        return;
    struct image image = {.path = format_text("%s/%s", directory, name), .previous = NO_ID};
    struct error error;
    if (!partial && !arena_read_header(image.path, &image.header, &error)) {
        note_unreadable(inventory, name, &error);
        free(image.path);
    } else if (image.header.magic) {
        VECTOR_PUSH(inventory->images, image);
    } else {
        VECTOR_PUSH(inventory->leftovers, image.path);
    }
}

static int by_start(const void *left, const void *right) {
    const struct image *a = left, *b = right;
    if (a->header.start_unix_ns != b->header.start_unix_ns)
        return a->header.start_unix_ns < b->header.start_unix_ns ? -1 : 1;
    if (a->header.pid != b->header.pid)
        return a->header.pid < b->header.pid ? -1 : 1;
    if (a->header.pid_namespace != b->header.pid_namespace)
        return a->header.pid_namespace < b->header.pid_namespace ? -1 : 1;
    int order = strcmp(a->header.host, b->header.host);
    if (!order)
        order = (a->slot != NULL) - (b->slot != NULL);
    return order ? order : strcmp(a->path, b->path);
}

static bool is_same_image(const struct arena_header *a, const struct arena_header *b) {
    return a->start_unix_ns == b->start_unix_ns && a->pid == b->pid &&
           a->pid_namespace == b->pid_namespace && !strcmp(a->host, b->host);
}

// A slot is sorted right after the file to which its image has moved.
static void drop_vacated_slots(struct inventory *inventory) {
    struct image *images = inventory->images.items;
    size_t kept = 0;
    for (size_t i = 0; i < inventory->images.count; i++) {
        if (images[i].slot && kept && is_same_image(&images[i].header, &images[kept - 1].header)) {
            VECTOR_PUSH(inventory->leftovers, images[i].path);
            free(images[i].slot);
        } else {
            images[kept++] = images[i];
        }
    }
    inventory->images.count = kept;
}

// Without a launcher's word, the directory belongs to the latest run.
static void drop_strangers(struct inventory *inventory) {
    struct image *images = inventory->images.items;
    size_t count = inventory->images.count, kept = 0;
    struct arena_header latest = images[count - 1].header;
    const char *run_id = inventory->launch.run_id ? inventory->launch.run_id : latest.run_id;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(images[i].header.run_id, run_id))
            images[kept++] = images[i];
        else {
            inventory->strangers += !images[i].slot;
            image_free(&images[i]);
        }
    inventory->images.count = kept;
}

bool image_has_ended(const struct image *image) {
    return image->header.ending == ARENA_EXITED || image->header.ending == ARENA_SIGNALED;
}

uint32_t image_origin(const struct image *image) {
    return image->previous != NO_ID ? image->previous : image->parent;
}

static uint64_t key_in(const char *host, uint32_t pid_namespace, int32_t pid) {
    return hash_bytes(host, strlen(host)) + id_pair(pid_namespace, (uint32_t)pid);
}

uint64_t process_key(const struct arena_header *header, int32_t pid) {
    return key_in(header->host, header->pid_namespace, pid);
}

// An image may miss its own exec, so one that still seems to run can have a successor too.
static bool succeeds(const struct image *image, const struct image *earlier) {
    uint64_t ticks = image->header.start_ticks, earlier_ticks = earlier->header.start_ticks;
    return earlier->last && !image_has_ended(earlier) && !(image->header.flags & ARENA_FORKED) &&
           (ticks == earlier_ticks || !ticks || !earlier_ticks);
}

// The latest image so far with each process key.
struct pid_owners {
    struct id_map places;
    VECTOR(uint32_t) images;
};

static uint32_t owner_of(const struct pid_owners *owners, uint64_t key) {
    uint32_t place = id_map_find(&owners->places, key);
    return place < owners->images.count ? owners->images.items[place] : NO_ID;
}

static void set_owner(struct pid_owners *owners, uint64_t key, uint32_t image) {
    uint32_t place = id_map_intern(&owners->places, key, (uint32_t)owners->images.count);
    if (place == owners->images.count)
        VECTOR_PUSH(owners->images, image);
    owners->images.items[place] = image;
}

static void link_images(struct inventory *inventory) {
    struct image *images = inventory->images.items;
    struct pid_owners owners = {0};
    for (uint32_t i = 0; i < inventory->images.count; i++) {
        const struct arena_header *header = &images[i].header;
        images[i].parent = owner_of(&owners, process_key(header, header->parent_pid));
        images[i].process = i;
        uint32_t latest = owner_of(&owners, process_key(header, header->pid));
        if (latest != NO_ID && succeeds(&images[i], &images[latest])) {
            images[i].previous = latest;
            images[i].process = images[latest].process;
            images[latest].last = false;
        } else if (latest != NO_ID && header->pid_namespace != PID_NAMESPACE_UNKNOWN) {
            images[latest].pid_reused_ns = header->start_ns;
        }
        images[i].last = true;
        set_owner(&owners, process_key(header, header->pid), i);
        // After chroot, the next image may find no /proc.
        if (header->ending == ARENA_EXECED)
            set_owner(&owners, key_in(header->host, PID_NAMESPACE_UNKNOWN, header->pid), i);
    }
    VECTOR_FREE(owners.images);
    id_map_free(&owners.places);
}

// A process never leaves the sight of the namespace in which its ancestor was. On each host, those
// of a rank descend from its first, and all descend from a first that is in no rank.
static bool descends_from_us(const struct image *images, const struct id_map *first_of_rank,
                             const struct arena_header *header) {
    uint32_t script = id_map_find(first_of_rank, (uint32_t)ARENA_UNSET);
    uint32_t first = id_map_find(first_of_rank, (uint32_t)header->rank);
    return header->pid_namespace != PID_NAMESPACE_UNKNOWN &&
           is_own_pid_namespace(images[script < first ? script : first].header.pid_namespace);
}

static void find_survivors(struct inventory *inventory) {
    struct image *images = inventory->images.items;
    struct containers containers = {0};
    AUTO(id_map_free) struct id_map first_of_rank = {0};
    for (uint32_t i = 0; i < inventory->images.count; i++) {
        struct image *image = &images[i];
        const struct arena_header *header = &image->header;
        bool is_here = is_this_host(header->host);
        if (is_here)
            id_map_intern(&first_of_rank, (uint32_t)header->rank, i);
        if (!image->last || image_has_ended(image) || image->pid_reused_ns)
            continue;
        if (is_here)
            image->local_pid = find_living_process(&containers, header->pid_namespace,
                                                   (uint64_t)header->pid, header->start_unix_ns);
        image->alive = image->local_pid != 0;
        image->out_of_sight = !is_here || !(can_see_into(&containers, header->pid_namespace) ||
                                            descends_from_us(images, &first_of_rank, header));
    }
    containers_free(&containers);
}

bool inventory_take(struct inventory *inventory, const char *directory, struct error *error) {
    return inventory_take_only(inventory, directory, ALL_SLOTS, error);
}

bool inventory_take_only(struct inventory *inventory, const char *directory,
                         enum inventory_slots slots, struct error *error) {
    *inventory = (struct inventory){0};
    DIR *listing = opendir(directory);
    if (!listing)
        return fail(error, "%s", strerror(errno));
    struct error cause;
    if (!launch_record_read(&inventory->launch, directory, &cause))
        note_unreadable(inventory, LAUNCH_RECORD_NAME, &cause);
    // Without a launcher's word, any slot may be the one that tells which run is the latest.
    inventory->slots = inventory->launch.run_id ? slots : ALL_SLOTS;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (ends_with(entry->d_name, RUN_POOL_SUFFIX))
            take_pool(inventory, directory, entry->d_name);
        else if (ends_with(entry->d_name, RUN_UNFIT_SUFFIX) ||
                 ends_with(entry->d_name, RUN_WAITS_SUFFIX) ||
                 ends_with(entry->d_name, RUN_MEMORY_SUFFIX))
            VECTOR_PUSH(inventory->leftovers, format_text("%s/%s", directory, entry->d_name));
        else
            take_file(inventory, directory, entry->d_name);
    closedir(listing);
    if (inventory->images.count) {
        qsort(inventory->images.items, inventory->images.count, sizeof(struct image), by_start);
        drop_strangers(inventory);
        drop_vacated_slots(inventory);
        link_images(inventory);
        find_survivors(inventory);
    }
    return true;
}

void inventory_free(struct inventory *inventory) {
    launch_record_free(&inventory->launch);
    for (size_t i = 0; i < inventory->images.count; i++)
        image_free(&inventory->images.items[i]);
    for (size_t i = 0; i < inventory->unreadable.count; i++)
        free(inventory->unreadable.items[i]);
    for (size_t i = 0; i < inventory->leftovers.count; i++)
        free(inventory->leftovers.items[i]);
    VECTOR_FREE(inventory->images);
    VECTOR_FREE(inventory->unreadable);
    VECTOR_FREE(inventory->leftovers);
}

uint64_t inventory_start_unix_ns(const struct inventory *inventory) {
    if (inventory->launch.run_id)
        return inventory->launch.start_unix_ns;
    return inventory->images.count ? inventory->images.items[0].header.start_unix_ns : 0;
}

bool inventory_has_other_launcher(const struct inventory *inventory) {
    const struct launch_record *launch = &inventory->launch;
    uint32_t pid_namespace = (uint32_t)launch->pid_namespace;
    if (!launch->run_id || !is_this_host(launch->host) ||
        (is_own_pid_namespace(pid_namespace) && launch->launcher_pid == (uint64_t)getpid()))
        return false;
    struct containers containers = {0};
    bool alive = find_living_process(&containers, pid_namespace, launch->launcher_pid,
                                     launch->start_unix_ns);
    containers_free(&containers);
    return alive;
}

bool inventory_was_launched(const struct inventory *inventory, const struct image *image) {
    const struct arena_header *first = &inventory->images.items[image->process].header;
    return (uint64_t)first->pid == inventory->launch.program_pid &&
           (first->pid_namespace == inventory->launch.pid_namespace ||
            first->pid_namespace == PID_NAMESPACE_UNRECORDED);
}
