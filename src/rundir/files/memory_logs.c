#include "rundir/files/memory_logs.h"

#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define LATEST_DATE (UINT64_C(1) << 62)

// Whether the first `size` bytes are a whole log that can be indexed by its own dates.
static bool memory_log_is_sound(const struct memory_log *log, size_t size) {
    return size >= offsetof(struct memory_log, bins) && log->magic == MEMORY_LOG_MAGIC &&
           memchr(log->host, 0, sizeof log->host) && memchr(log->run_id, 0, sizeof log->run_id) &&
           log->shift >= MEMORY_LOG_FIRST_SHIFT && log->shift < 62 &&
           log->start_unix_ns <= log->latest_unix_ns && log->latest_unix_ns < LATEST_DATE &&
           log->bin_count <= MEMORY_LOG_BINS && size >= memory_log_size(log) &&
           memory_log_bin(log, log->latest_unix_ns) + 1 == log->bin_count;
}

uint64_t memory_log_process_key(const struct memory_log *log, int32_t pid) {
    struct arena_header place = {.pid_namespace = log->pid_namespace};
    memcpy(place.host, log->host, sizeof place.host);
    return process_key(&place, pid);
}

static void take_log(struct memory_logs *logs, const char *path, const char *run_id) {
    struct memory_log log = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        logs->damaged += errno != ENOENT;
        return;
    }
    ssize_t size = read(file, &log, sizeof log);
    close(file);
    if (size == 0)
        return;
    if (size < 0 || !memory_log_is_sound(&log, (size_t)size))
        logs->damaged++;
    else if (!strcmp(log.run_id, run_id))
        VECTOR_PUSH(logs->list, log);
}

static int by_host_and_start(const void *left, const void *right) {
    const struct memory_log *a = left, *b = right;
    return strcmp(a->host, b->host)
               ?: (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

struct memory_logs memory_logs_read(const struct inventory *inventory) {
    struct memory_logs logs = {0};
    for (size_t i = 0; inventory->images.count && i < inventory->leftovers.count; i++)
        if (ends_with(inventory->leftovers.items[i], RUN_MEMORY_SUFFIX))
            take_log(&logs, inventory->leftovers.items[i],
                     inventory->images.items[0].header.run_id);
    if (logs.list.count)
        qsort(logs.list.items, logs.list.count, sizeof *logs.list.items, by_host_and_start);
    return logs;
}

void memory_logs_free(struct memory_logs *logs) {
    VECTOR_FREE(logs->list);
}
