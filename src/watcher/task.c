#include "watcher/task.h"

#include "base/hash.h"
#include "base/process_file.h"
#include "layout/process_identity.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LONGEST_LINE = 256,
    DESCRIPTORS_LEFT_FREE = 64,
};

struct task task_of(pid_t pid, pid_t tid) {
    return (struct task){pid, tid, -1, -1};
}

void task_close(struct task *task) {
    close(task->call_file);
    close(task->runs_file);
    task->call_file = task->runs_file = -1;
}

void descriptor_keep_if_spare(int *descriptor) {
    static long limit;
    if (!limit)
        limit = sysconf(_SC_OPEN_MAX);
    if (*descriptor >= limit - DESCRIPTORS_LEFT_FREE) {
        close(*descriptor);
        *descriptor = -1;
    }
}

// Returns 0, or an errno.
static int read_line(const struct task *task, const char *name, int *descriptor,
                     char line[LONGEST_LINE]) {
    if (*descriptor < 0) {
        snprintf(line, LONGEST_LINE, "/proc/%d/task/%d/%s", task->pid, task->tid, name);
        *descriptor = open(line, O_RDONLY | O_CLOEXEC);
    }
    ssize_t size = *descriptor < 0 ? -1 : pread(*descriptor, line, LONGEST_LINE - 1, 0);
    int cause = size < 0 ? errno : 0;
    line[size < 0 ? 0 : size] = '\0';
    descriptor_keep_if_spare(descriptor);
    return cause;
}

enum sighting task_look(struct task *task, struct call *call) {
    char line[LONGEST_LINE], *rest;
    if (read_line(task, "syscall", &task->call_file, line)) {
        char state = task_status(task).state;
        return state && state != 'Z' && state != 'X' ? TASK_HIDDEN : TASK_GONE;
    }
    *call = (struct call){.number = strtoll(line, &rest, 10)};
    if (rest == line)
        return TASK_RUNS;
    for (size_t i = 0; call->number >= 0 && i < COUNT_OF(call->arguments); i++)
        call->arguments[i] = strtoull(rest, &rest, 16);
    call->sp = strtoull(rest, &rest, 16);
    call->pc = strtoull(rest, &rest, 16);
    return call->sp || call->pc ? TASK_BLOCKED : TASK_GONE;
}

uint64_t task_progress(struct task *task) {
    char line[LONGEST_LINE];
    read_line(task, "schedstat", &task->runs_file, line);
    return strtoull(line, NULL, 10) ? hash_bytes(line, strlen(line)) : 0;
}

static struct buffer task_file(const struct task *task, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "task/%d/%s", task->tid, name);
    return process_file((uint64_t)task->pid, path);
}

struct task_status task_status(const struct task *task) {
    const enum process_field major_faults = 12;
    AUTO(buffer_free) struct buffer line = task_file(task, "stat");
    return (struct task_status){*process_field(line.data, PROCESS_STATE),
                                strtoull(process_field(line.data, major_faults), NULL, 10)};
}

struct pids threads_of(pid_t pid) {
    struct pids threads = {0};
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *listing = opendir(path);
    if (!listing)
        return threads;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            VECTOR_PUSH(threads.list, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(listing);
    return threads;
}

struct pids children_of(pid_t pid, pid_t tid) {
    struct task task = task_of(pid, tid);
    AUTO(buffer_free) struct buffer text = task_file(&task, "children");
    struct pids children = {0};
    char *rest = text.data;
    for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
        if (child != getpid())
            VECTOR_PUSH(children.list, child);
    return children;
}

void pids_free(struct pids *pids) {
    VECTOR_FREE(pids->list);
}

pid_t task_inner_id(const struct task *task, bool of_process) {
    AUTO(buffer_free) struct buffer status = task_file(task, "status");
    char *line = strstr(status.data, of_process ? "\nNStgid:\t" : "\nNSpid:\t");
    if (!line)
        return of_process ? task->pid : task->tid;
    *strchrnul(line + 1, '\n') = '\0';
    return (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
}
