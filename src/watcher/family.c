#include "watcher/family.h"

#include "base/clock.h"

#include <fcntl.h>
#include <unistd.h>

static void add_process(struct family *family, pid_t pid, uintptr_t beacon, uint64_t now_ns) {
    for (size_t i = 0; i < family->processes.count; i++)
        if (family->processes.items[i].pid == pid)
            return;
    VECTOR_PUSH(family->processes,
                (struct watched_process){.pid = pid, .beacon = beacon, .found_ns = now_ns});
}

struct family family_of(pid_t root) {
    struct family family = {.root = root, .load_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC)};
    if (root != getpid())
        add_process(&family, root, 0, clock_ns(CLOCK_MONOTONIC));
    return family;
}

bool family_may_have_grown(struct family *family) {
    char line[128] = "";
    const char *last =
        pread(family->load_file, line, sizeof line - 1, 0) > 0 ? strrchr(line, ' ') : NULL;
    long before = family->newest_pid;
    family->newest_pid = last ? strtol(last, NULL, 10) : 0;
    return !last || family->newest_pid != before;
}

// A forked child has its beacon where its parent has.
static void add_children(struct family *family, pid_t pid, pid_t tid, uintptr_t beacon,
                         uint64_t now_ns) {
    AUTO(pids_free) struct pids children = children_of(pid, tid);
    for (size_t i = 0; i < children.list.count; i++)
        add_process(family, children.list.items[i], beacon, now_ns);
}

static void search_process(struct family *family, size_t index, uint64_t now_ns) {
    const struct watched_process process = family->processes.items[index]; // which may move
    AUTO(id_map_free) struct id_map known = {0};
    for (size_t i = 0; i < process.threads.count; i++)
        id_map_intern(&known, (uint64_t)process.threads.items[i].task.tid, 0);
    AUTO(pids_free) struct pids threads = threads_of(process.pid);
    for (size_t i = 0; i < threads.list.count; i++) {
        pid_t tid = threads.list.items[i];
        if (id_map_find(&known, (uint64_t)tid) == NO_ID)
            process_add_thread(&family->processes.items[index], tid);
        add_children(family, process.pid, tid, process.beacon, now_ns);
    }
}

void family_search(struct family *family, uint64_t now_ns) {
    if (family->root == getpid())
        add_children(family, family->root, family->root, 0, now_ns);
    for (size_t i = 0; i < family->processes.count; i++)
        search_process(family, i, now_ns);
}

void family_drop_ended(struct family *family) {
    size_t kept = 0;
    for (size_t i = 0; i < family->processes.count; i++)
        if (family->processes.items[i].threads.count)
            family->processes.items[kept++] = family->processes.items[i];
        else
            process_free(&family->processes.items[i]);
    family->processes.count = kept;
}

void family_free(struct family *family) {
    for (size_t i = 0; i < family->processes.count; i++)
        process_free(&family->processes.items[i]);
    VECTOR_FREE(family->processes);
    close(family->load_file);
}
