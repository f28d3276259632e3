#include "runtime/core/arena.h"

#include "layout/run.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/lock.h"
#include "runtime/core/pool.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <sys/vfs.h>

// Each chunk after the first doubles the arena, so an offset's top bit gives its chunk.
enum {
    FIRST_CHUNK = 16 << 10,
    MAX_CHUNKS = 15,
    LARGEST_RECORD = 8 << 10
};
_Static_assert(FIRST_CHUNK << (MAX_CHUNKS - 1) == ARENA_MAX_SIZE, "the chunks fill the arena");

#define GROWTH_RETRY_INTERVAL SECOND
#define ZFS_MAGIC 0x2fc12fc1

struct arena_header *arena;

static char path[PATH_MAX], partial_path[PATH_MAX];
static char *chunks[MAX_CHUNKS];
static unsigned chunk_count; // 0 while the arena is in a slot of the pool
static bool in_memory;
static uint64_t next_growth_ns;
static _Atomic uint64_t next_save_ns;
static atomic_bool saving;
static uint32_t saved_flags; // those of the snapshot on the disk

static size_t chunk_start(unsigned chunk) {
    return chunk ? (size_t)FIRST_CHUNK / 2 << chunk : 0;
}

static size_t chunk_size(unsigned chunk) {
    return chunk ? chunk_start(chunk) : FIRST_CHUNK;
}

void *arena_at(arena_ref ref) {
    unsigned chunk = ref < FIRST_CHUNK ? 0 : 32 - (unsigned)__builtin_clz(ref / FIRST_CHUNK);
    return chunks[chunk] + (ref - chunk_start(chunk));
}

// Blocks are allocated first: touching a sparse mapping on a full disk raises SIGBUS.
static void map_next_chunk(void *result) {
    unsigned chunk = chunk_count;
    size_t start = chunk_start(chunk), size = chunk_size(chunk);
    if (!kernel_allows_file_size(start + size))
        return;
    int file = kernel_open(path, chunk ? O_RDWR : O_RDWR | O_CREAT | O_EXCL);
    if (file < 0)
        return;
    void *memory = NULL;
    if (syscall(SYS_fallocate, file, 0, start, size) == 0)
        memory = kernel_map(file, start, size);
    kernel_close(file);
    if (!memory && chunk == 0)
        syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    *(char **)result = memory;
}

// The slot stays mapped, for a thread that is reading the header without the lock.
static void leave_slot(struct arena_header *home) {
    memcpy(&home->version, &arena->version, arena->used - offsetof(struct arena_header, version));
    LIVE_SET(home->magic, ARENA_MAGIC);
    LIVE_SET(arena, home);
}

static bool add_chunk(void) {
    size_t size = chunk_size(chunk_count);
    char *memory = in_memory ? kernel_allocate(size) : NULL;
    if (!in_memory)
        descriptors_use(map_next_chunk, &memory);
    if (!memory)
        return false;
    kernel_hide_from_children(memory, size);
    if (chunk_count == 0 && arena)
        leave_slot((struct arena_header *)memory);
    chunks[chunk_count++] = memory;
    return true;
}

static bool make_paths(const struct arena_header *identity) {
    struct string_builder name = string_start(partial_path, sizeof partial_path);
    string_add(&name, settings.directory);
    string_add(&name, "/");
    string_add_name(&name, identity->host);
    string_add(&name, "-");
    string_add_number(&name, (uint64_t)identity->pid);
    string_add(&name, "-");
    string_add_number(&name, identity->start_unix_ns);
    string_add(&name, "-");
    string_add_number(&name, identity->pid_namespace);
    string_add(&name, RUN_ARENA_SUFFIX);
    memcpy(path, name.text, name.length + 1);
    string_add(&name, RUN_PARTIAL_SUFFIX);
    return !name.overflowed;
}

static bool grow(void) {
    if (chunk_count >= MAX_CHUNKS) {
        LIVE_SET(arena->flags, arena->flags | ARENA_FULL);
        return false;
    }
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    if (now < next_growth_ns)
        return false;
    // A snapshot that outgrew the limit could not be saved at all.
    if (kernel_allows_file_size(chunk_start(chunk_count + 1)) &&
        (chunk_count > 0 || make_paths(arena)) && add_chunk())
        return true;
    next_growth_ns = now + GROWTH_RETRY_INTERVAL;
    LIVE_SET(arena->flags, arena->flags | ARENA_NO_SPACE);
    return false;
}

static struct arena_record *start_record(enum arena_kind kind, size_t size) {
    struct arena_record *record = arena_at((arena_ref)arena->used);
    *record = (struct arena_record){.kind = kind, .words = (uint16_t)(size / ARENA_ALIGNMENT)};
    return record;
}

bool arena_is_in_slot(void) {
    return chunk_count == 0;
}

void *arena_reserve(enum arena_kind kind, size_t size) {
    size = (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    // Nobody keeps a pointer to a command or a thread, so those alone can move.
    bool suits_slot =
        (kind == ARENA_COMMAND || kind == ARENA_THREAD) && arena->used + size <= RUN_SLOT_SIZE;
    if (arena_is_in_slot() && !suits_slot && !grow())
        return NULL;
    size_t room = (arena_is_in_slot() ? RUN_SLOT_SIZE : chunk_start(chunk_count)) - arena->used;
    if (size > LARGEST_RECORD || (size > room && !grow()))
        return NULL;
    if (size > room && room > 0)
        arena_publish(start_record(ARENA_PADDING, room));
    return start_record(kind, size);
}

arena_ref arena_publish(const struct arena_record *record) {
    arena_ref ref = (arena_ref)arena->used;
    LIVE_ADD(arena->used, (uint64_t)record->words * ARENA_ALIGNMENT);
    return ref;
}

void *arena_add_blank(enum arena_kind kind, size_t size) {
    int saved_errno = errno;
    signal_bits mask = lock_enter();
    struct arena_record *record = arena_reserve(kind, size);
    if (record)
        arena_publish(record);
    lock_leave(mask);
    errno = saved_errno;
    return record;
}

void *arena_allocate_private(size_t size) {
    void *memory = kernel_allocate(size);
    if (!memory)
        LIVE_SET(arena->flags, arena->flags | ARENA_NO_SPACE);
    return memory;
}

static bool directory_is_local(void) {
    struct statfs filesystem;
    if (statfs(settings.directory, &filesystem) != 0)
        return false;
    switch ((uint32_t)filesystem.f_type) {
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case ZFS_MAGIC:
    case TMPFS_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
        return true;
    default:
        return false;
    }
}

static bool start_own_file(const struct arena_header *identity) {
    if (!make_paths(identity))
        return false;
    in_memory |= settings.backing == BACKING_AUTOMATIC && !directory_is_local();
    if (!in_memory && add_chunk()) {
        pool_create(identity);
        return true;
    }
    in_memory = true;
    return add_chunk();
}

bool arena_open(const struct arena_header *identity) {
    arena = NULL;
    chunk_count = 0;
    next_growth_ns = 0;
    saving = false;
    in_memory = settings.backing == BACKING_SNAPSHOT;
    chunks[0] = in_memory ? NULL : pool_take_slot(identity);
    if (!chunks[0] && !start_own_file(identity))
        return false;
    arena = memcpy(chunks[0], identity, sizeof *arena);
    arena->version = ARENA_VERSION;
    arena->used = arena->size = sizeof *arena;
    arena->flags |= in_memory ? ARENA_SNAPSHOT : 0;
    LIVE_SET(arena->magic, ARENA_MAGIC);
    return true;
}

struct arena_memory arena_memory(void) {
    struct arena_memory memory = {.count = chunk_count};
    _Static_assert(sizeof chunks <= sizeof memory.chunks, "every chunk is listed");
    memcpy(memory.chunks, chunks, sizeof chunks);
    return memory;
}

void arena_memory_free(const struct arena_memory *memory) {
    for (unsigned chunk = 0; chunk < memory->count; chunk++)
        kernel_unmap(memory->chunks[chunk], chunk_size(chunk));
}

static bool write_chunks(int file, const struct arena_header *header) {
    bool written = kernel_write(file, header, sizeof *header);
    for (unsigned chunk = 0; written && chunk_start(chunk) < header->used; chunk++) {
        size_t start = chunk ? chunk_start(chunk) : sizeof *header, end = chunk_start(chunk + 1);
        written = kernel_write(file, arena_at((arena_ref)start),
                               (end < header->used ? end : header->used) - start);
    }
    return written;
}

static bool replace_snapshot(const struct arena_header *header) {
    if (!kernel_allows_file_size(header->used))
        return false;
    int file = kernel_open(partial_path, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return false;
    bool written = write_chunks(file, header);
    // A network filesystem may report a failed write only at the close.
    written &= syscall(SYS_close, file) == 0;
    if (written && syscall(SYS_renameat, AT_FDCWD, partial_path, AT_FDCWD, path) == 0)
        return true;
    syscall(SYS_unlinkat, AT_FDCWD, partial_path, 0);
    return false;
}

// A full disk still takes a change in place. Without it, an exit would read as a killing.
static void mark_snapshot_stale(struct arena_header *header) {
    size_t start = offsetof(struct arena_header, flags);
    size_t end = offsetof(struct arena_header, user_id);
    int file = kernel_allows_file_size(end) ? kernel_open(path, O_WRONLY) : -1;
    if (file < 0)
        return;
    header->flags = saved_flags | ARENA_STALE;
    syscall(SYS_pwrite64, file, (char *)header + start, end - start, start);
    kernel_close(file);
}

// The kernel will count this snapshot's writes for the parent, or for the next image.
static void count_writes_ahead(struct arena_header *header) {
    uint64_t calls = 1;
    for (unsigned chunk = 0; chunk_start(chunk) < header->used; chunk++)
        calls++;
    header->own_io.write_calls += calls;
    header->own_io.write_bytes += header->used;
    header->io.write_calls += calls;
    header->io.write_bytes += header->used;
}

// Other threads go on recording meanwhile: they append past the copied header's `used`.
static void write_snapshot(void *unused) {
    (void)unused;
    lock_acquire();
    struct arena_header header = *arena;
    lock_release();
    if (header.io.read_calls)
        count_writes_ahead(&header);
    if (replace_snapshot(&header))
        saved_flags = header.flags;
    else
        mark_snapshot_stale(&header);
}

// The jitter keeps the ranks of a job from writing all at once.
static uint64_t save_time_after(uint64_t now_ns) {
    uint64_t interval = settings.snapshot_interval_ns;
    return now_ns + interval + now_ns * UINT64_C(0x9e3779b97f4a7c15) % (interval / 2);
}

uint64_t arena_next_save_ns(void) {
    return next_save_ns;
}

void arena_save(void) {
    if (!in_memory)
        return;
    while (atomic_exchange(&saving, true))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = MILLISECOND}, NULL);
    descriptors_use(write_snapshot, NULL);
    next_save_ns = save_time_after(kernel_clock(CLOCK_MONOTONIC));
    saving = false;
}

void arena_save_if_due(uint64_t now_ns) {
    uint64_t due = next_save_ns;
    if (in_memory && now_ns >= due &&
        atomic_compare_exchange_strong(&next_save_ns, &due, save_time_after(now_ns)))
        arena_save();
}
