#include "watcher/waits_file.h"

#include "base/clock.h"
#include "base/hash.h"
#include "watcher/task.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCAL_SAVE_NS (NS_PER_SECOND / 4)
#define REMOTE_SAVE_NS (30 * NS_PER_SECOND)

// A young file is saved more often: this many times in a time as long as its age.
enum {
    LOCAL_SAVES_PER_AGE = 20,
    REMOTE_SAVES_PER_AGE = 4,
};

static void *record_at(void *file, arena_ref ref) {
    return ((struct waits_file *)file)->bytes.data + ref;
}

static arena_ref append_padded(void *file, enum arena_kind kind, const void *fields, size_t given,
                               size_t size) {
    AUTO_FREE char *record = memcpy(allocate(size, 1), fields, given);
    return waits_file_append(file, kind, record, size, NULL, 0);
}

static void mark_changed(void *state, const void *bytes, size_t size) {
    struct waits_file *file = state;
    size_t start = (size_t)((const char *)bytes - file->bytes.data);
    for (size_t block = start / WAITS_BLOCK; block * WAITS_BLOCK < start + size; block++)
        file->changed[block / 64] |= UINT64_C(1) << block % 64;
}

struct waits_file *waits_file_create(const char *directory, const struct arena_header *image) {
    char name[WAITS_NAME_SIZE];
    waits_file_name(image, name);
    AUTO_FREE char *path = format_text("%s/%s", directory, name);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return NULL;
    struct waits_file *file = allocate(1, sizeof *file);
    file->path = copy_text(path);
    file->descriptor = descriptor;
    file->is_remote = image->flags & ARENA_SNAPSHOT;
    file->made_ns = clock_ns(CLOCK_MONOTONIC);
    static const struct bins_home home = {record_at, append_padded, mark_changed};
    file->bins = (struct bins){
        .home = &home, .file = file, .stacks = TIMELINE_WAIT_STACKS, .start_ns = image->start_ns};
    buffer_add(&file->bytes, image, sizeof *image);
    return file;
}

static bool write_part(const struct waits_file *file, size_t start, size_t end) {
    return start >= end || pwrite(file->descriptor, file->bytes.data + start, end - start,
                                  (off_t)start) == (ssize_t)(end - start);
}

static void write_changed_blocks(struct waits_file *file) {
    for (size_t block = 0; block * WAITS_BLOCK < file->saved_size; block++) {
        size_t start = block * WAITS_BLOCK, end = start + WAITS_BLOCK;
        if (file->changed[block / 64] >> block % 64 & 1)
            write_part(file, start, end < file->saved_size ? end : file->saved_size);
    }
    memset(file->changed, 0, sizeof file->changed);
}

// The header comes last, so that it never counts a record that is not there.
static void save(struct waits_file *file) {
    if (!file->has_news)
        return;
    file->has_news = false;
    if (file->descriptor < 0)
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    write_changed_blocks(file);
    struct arena_header *header = (struct arena_header *)file->bytes.data;
    size_t start = file->saved_size ? file->saved_size : sizeof *header;
    if (start < file->bytes.size && write_part(file, start, file->bytes.size)) {
        header->size = sizeof *header;
        header->used = file->bytes.size;
        if (write_part(file, 0, sizeof *header))
            file->saved_size = file->bytes.size;
    }
    if (file->is_remote) {
        close(file->descriptor);
        file->descriptor = -1;
    }
    descriptor_keep_if_spare(&file->descriptor);
}

void waits_file_save_if_due(struct waits_file *file, uint64_t now_ns, bool ends_soon) {
    bool seldom = file->is_remote && !ends_soon;
    uint64_t age = now_ns > file->made_ns ? now_ns - file->made_ns : 0,
             waited = now_ns - file->saved_ns;
    if (waited < (seldom ? REMOTE_SAVE_NS : LOCAL_SAVE_NS) &&
        waited < age / (seldom ? REMOTE_SAVES_PER_AGE : LOCAL_SAVES_PER_AGE))
        return;
    file->saved_ns = now_ns;
    save(file);
}

void waits_file_close(struct waits_file *file) {
    if (!file)
        return;
    save(file);
    close(file->descriptor);
    free(file->path);
    buffer_free(&file->bytes);
    dictionary_free(&file->keys);
    VECTOR_FREE(file->refs);
    id_map_free(&file->codes);
    free(file);
}

arena_ref waits_file_append(struct waits_file *file, enum arena_kind kind, const void *fields,
                            size_t size, const void *tail, size_t tail_size) {
    size_t start = file->bytes.size;
    size_t words = (size + tail_size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT;
    if (start + words * ARENA_ALIGNMENT > WAITS_MAX_SIZE)
        return 0;
    char *record = buffer_extend(&file->bytes, words * ARENA_ALIGNMENT);
    memset(record, 0, words * ARENA_ALIGNMENT);
    memcpy(record, fields, size);
    if (tail_size)
        memcpy(record + size, tail, tail_size);
    *(struct arena_record *)record = (struct arena_record){kind, (uint16_t)words};
    return (arena_ref)start;
}

static arena_ref append(struct waits_file *file, enum arena_kind kind, const void *fields,
                        size_t size, const char *text) {
    return waits_file_append(file, kind, fields, size, text, text ? strlen(text) + 1 : 0);
}

static arena_ref find(const struct waits_file *file, const void *key, size_t size) {
    uint32_t id = dictionary_find(&file->keys, key, size);
    return id == NO_ID ? 0 : file->refs.items[id];
}

static arena_ref remember(struct waits_file *file, const void *key, size_t size, arena_ref ref) {
    if (ref) {
        dictionary_intern(&file->keys, key, size);
        VECTOR_PUSH(file->refs, ref);
    }
    return ref;
}

// Such a key starts with a zero byte, as no path does.
static arena_ref intern(struct waits_file *file, enum arena_kind kind, const void *fields,
                        size_t size) {
    return find(file, fields, size)
               ?: remember(file, fields, size, append(file, kind, fields, size, NULL));
}

uint16_t waits_file_module(struct waits_file *file, struct arena_module module, const char *path) {
    module.id = file->module_count + 1;
    return module.id && append(file, ARENA_MODULE, &module, sizeof module, path)
               ? ++file->module_count
               : 0;
}

arena_ref waits_file_stack(struct waits_file *file, const uint64_t *frames, size_t depth) {
    arena_ref ref = 0;
    while (depth--) {
        struct arena_node node = {.parent = ref, .frame = frames[depth]};
        if (!(ref = intern(file, ARENA_NODE, &node, sizeof node)))
            break;
    }
    return ref;
}

arena_ref waits_file_path(struct waits_file *file, const char *path) {
    size_t size = strlen(path);
    arena_ref ref = find(file, path, size);
    if (ref || !size || file->path_count == WAITS_MAX_PATHS)
        return ref;
    file->path_count++;
    struct arena_file_name name = {.hash = hash_bytes(path, size)};
    return remember(file, path, size, append(file, ARENA_FILE, &name, sizeof name, path));
}

arena_ref waits_file_add(struct waits_file *file, struct arena_wait wait, uint64_t ns,
                         uint64_t until_ns) {
    arena_ref ref = intern(file, ARENA_WAIT, &wait, sizeof wait);
    if (!ref)
        return 0;
    struct arena_wait *sums = (struct arena_wait *)(file->bytes.data + ref);
    file->has_news = true;
    sums->samples++;
    sums->ns += ns;
    mark_changed(file, sums, sizeof *sums);
    bins_add(&file->bins, (struct bins_stretch){until_ns > ns ? until_ns - ns : 0, until_ns},
             timeline_place(ref, wait.cause), ns, 1);
    return ref;
}

void waits_file_note_resident(struct waits_file *file, uint64_t bytes, uint64_t now_ns) {
    for (uint64_t ns = file->resident_ns ?: now_ns; ns < now_ns; ns += bins_width_ns(&file->bins))
        bins_note_memory(&file->bins, ns, BINS_NOT_SEEN, bytes);
    bins_note_memory(&file->bins, now_ns, BINS_NOT_SEEN, bytes);
    file->resident_ns = now_ns;
}

void waits_file_sight(struct waits_file *file, arena_ref *ref, struct arena_sighting latest) {
    if (!*ref && latest.wait)
        *ref = append(file, ARENA_SIGHTING, &(struct arena_sighting){.thread = latest.thread},
                      sizeof latest, NULL);
    struct arena_sighting *known = (struct arena_sighting *)(file->bytes.data + *ref);
    if (!*ref || (!latest.wait && !known->wait))
        return;
    if (latest.wait) {
        if (latest.since_ns || known->wait != latest.wait || known->stopped != latest.stopped)
            known->since_ns = latest.seen_ns;
        known->seen_ns = latest.seen_ns;
    }
    known->wait = latest.wait;
    known->stopped = latest.stopped;
    file->has_news = true;
    mark_changed(file, known, sizeof *known);
}
