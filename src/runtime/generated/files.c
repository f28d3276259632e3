#include "runtime/generated/files.h"

#include "layout/process_identity.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/kernel.h"
#include "runtime/core/string_builder.h"
#include "runtime/generated/announcement.h"
#include "runtime/generated/index.h"
#include "runtime/unwind/hash.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    LARGEST_READ = 16 << 20,
    LONGEST_NAME = 2048,
    LONGEST_LINES = 1 << 20,
    TAIL = 256,
    TICKS_A_SECOND = 100, // in /proc/PID/stat
};

struct followed {
    char path[PATH_MAX]; // empty while it is unknown
    size_t (*parse)(struct span bytes, bool at_start, announcement_taker *take);
    announcement_taker *take;
    uint64_t version;   // when it was last read
    size_t done;        // bytes
    uint64_t tail_hash; // of the last of those, which tells whether it was written anew
    bool is_last_read;
};

static struct followed map, dump;
static uint64_t oldest_ns; // the date before which no file can be this process's

static struct index_bytes keep(struct span first, size_t gap, struct span second) {
    size_t size = first.size + gap + second.size;
    index_ref ref = size ? index_allocate(size) : 0;
    if (ref && first.size)
        memcpy(index_at(ref), first.bytes, first.size);
    if (ref && second.size)
        memcpy((char *)index_at(ref) + first.size + gap, second.bytes, second.size);
    return (struct index_bytes){ref, ref ? (uint32_t)size : 0};
}

static void add(const struct announcement *news, enum generated_origin origin) {
    struct span name = news->name, none = {0};
    name.size = name.size < LONGEST_NAME ? name.size : LONGEST_NAME;
    struct code code = {.start = news->start,
                        .end = news->start + news->size,
                        .origin = origin,
                        .content =
                            keep(name, 1, news->lines.size <= LONGEST_LINES ? news->lines : none),
                        .unwind = keep(news->unwind, 0, none)};
    if (code.content.first)
        index_add(code);
}

static void take_from_map(const struct announcement *news) {
    add(news, GENERATED_PERF_MAP);
}

static void move(const struct announcement *news) {
    struct index_search search = {.address = news->moved_from};
    for (index_ref ref; (ref = index_next(&search));) {
        struct code *old = index_at(ref);
        if (old->origin != GENERATED_JITDUMP || old->start != news->moved_from)
            continue;
        struct code moved = {.start = news->start,
                             .end = news->start + news->size,
                             .origin = GENERATED_JITDUMP,
                             .content = old->content,
                             .unwind = old->unwind};
        // Its lines are by the old addresses.
        moved.content.size = (uint32_t)strlen(index_at(moved.content.first)) + 1;
        old->is_gone = true;
        index_add(moved);
        return;
    }
}

static void take_from_dump(const struct announcement *news) {
    if (news->moved_from)
        move(news);
    else
        add(news, GENERATED_JITDUMP);
}

// Stricter than planted/rule.h, since the program itself makes these files: a link of either kind
// is someone else's doing, as is another owner.
static bool is_believed(const struct stat *file) {
    return S_ISREG(file->st_mode) && file->st_nlink == 1 &&
           file->st_uid == (uid_t)syscall(SYS_getuid) && timespec_to_ns(file->st_mtim) >= oldest_ns;
}

static uint64_t version_of(const struct stat *file) {
    return mix_word(mix_word(file->st_ino, (uint64_t)file->st_size), timespec_to_ns(file->st_ctim));
}

static bool has_changed(const struct followed *file) {
    struct stat status;
    return *file->path &&
           syscall(SYS_newfstatat, AT_FDCWD, file->path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           is_believed(&status) && (version_of(&status) != file->version || file->is_last_read);
}

// Negative on failure.
static int open_believed(struct followed *file, size_t *size) {
    struct stat status;
    int descriptor = kernel_open(file->path, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    if (syscall(SYS_newfstatat, descriptor, "", &status, AT_EMPTY_PATH) != 0 ||
        !is_believed(&status)) {
        kernel_close(descriptor);
        return -1;
    }
    file->version = version_of(&status);
    *size = (size_t)status.st_size;
    return descriptor;
}

static uint64_t hash_before(int descriptor, size_t end) {
    uint8_t tail[TAIL];
    size_t size = end < TAIL ? end : TAIL;
    long got = syscall(SYS_pread64, descriptor, tail, size, end - size);
    return mix_bytes(0, tail, got > 0 ? (size_t)got : 0);
}

static void skip_content(void *followed) {
    struct followed *file = followed;
    int descriptor = open_believed(file, &file->done);
    if (descriptor < 0)
        return;
    file->tail_hash = hash_before(descriptor, file->done);
    kernel_close(descriptor);
}

static bool read_part(struct followed *file, int descriptor, size_t left) {
    size_t wanted = left < LARGEST_READ ? left : LARGEST_READ, taken = 0;
    uint8_t *bytes = kernel_allocate(wanted + 1);
    if (!bytes)
        return false;
    long got = syscall(SYS_pread64, descriptor, bytes, wanted, file->done);
    if (got > 0) {
        bytes[got] = '\n'; // the last line may lack one
        bool is_end = file->is_last_read && (size_t)got == left;
        taken = file->parse((struct span){bytes, (size_t)got + is_end}, !file->done, file->take);
        file->done += taken < (size_t)got ? taken : (size_t)got;
    }
    kernel_unmap(bytes, wanted + 1);
    return taken;
}

static void read_news(void *followed) {
    struct followed *file = followed;
    size_t size;
    int descriptor = open_believed(file, &size);
    if (descriptor < 0)
        return;
    if (hash_before(descriptor, file->done) != file->tail_hash)
        file->done = 0;
    while (file->done < size && read_part(file, descriptor, size - file->done))
        continue;
    file->tail_hash = hash_before(descriptor, file->done);
    kernel_close(descriptor);
}

static void name_file(char *path, size_t capacity, const char *before, const char *after) {
    struct string_builder name = string_start(path, capacity);
    string_add(&name, before);
    string_add_number(&name, (uint64_t)kernel_pid());
    string_add(&name, after);
}

static void learn_start_of_process(void *unused) {
    (void)unused;
    char text[1024];
    kernel_read_file("/proc/self/stat", text, sizeof text);
    const char *field = process_field(text, PROCESS_START_TICKS);
    uint64_t age_ns = *field ? kernel_clock(CLOCK_BOOTTIME) -
                                   strtoull(field, NULL, 10) * (SECOND / TICKS_A_SECOND)
                             : 0;
    oldest_ns = kernel_clock(CLOCK_REALTIME) - age_ns;
}

static void restart(struct followed *file) {
    *file->path = '\0';
    file->version = file->done = file->tail_hash = 0;
    file->is_last_read = false;
}

void announced_files_start(bool joins_late) {
    restart(&map);
    restart(&dump);
    map.parse = perf_map_parse;
    map.take = take_from_map;
    dump.parse = jitdump_parse;
    dump.take = take_from_dump;
    oldest_ns = 0;
    name_file(map.path, sizeof map.path, "/tmp/perf-", ".map");
    if (!has_changed(&map))
        return;
    if (joins_late)
        descriptors_use(learn_start_of_process, NULL);
    if (joins_late && has_changed(&map))
        return;
    oldest_ns = 0;
    descriptors_use(skip_content, &map);
}

static void note_if_dump(const char *line, const char *end, const char *name) {
    const char *path = memchr(line, '/', (size_t)(end - line));
    size_t size = path ? (size_t)(end - path) : 0, name_size = strlen(name);
    if (path && size >= name_size && size < sizeof dump.path &&
        !memcmp(end - name_size, name, name_size)) {
        memcpy(dump.path, path, size);
        dump.path[size] = '\0';
    }
}

static void search_mappings(void *unused) {
    (void)unused;
    char name[32], text[2 * PATH_MAX];
    name_file(name, sizeof name, "/jit-", ".dump");
    int descriptor = kernel_open("/proc/thread-self/maps", O_RDONLY);
    if (descriptor < 0)
        return;
    size_t held = 0;
    for (long got; (got = syscall(SYS_read, descriptor, text + held, sizeof text - held)) > 0;) {
        const char *line = text, *limit = text + held + got;
        for (const char *end; (end = memchr(line, '\n', (size_t)(limit - line))); line = end + 1)
            note_if_dump(line, end, name);
        held = (size_t)(limit - line);
        memmove(text, line, held);
    }
    kernel_close(descriptor);
}

bool announced_files_include_dump(void) {
    return *dump.path;
}

void announced_files_search(void) {
    if (!announced_files_include_dump())
        descriptors_use(search_mappings, NULL);
}

void announced_files_read(bool is_last) {
    map.is_last_read = is_last;
    if (has_changed(&map))
        descriptors_use(read_news, &map);
    if (has_changed(&dump))
        descriptors_use(read_news, &dump);
}
