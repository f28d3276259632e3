#include "watcher/meter/survey.h"

#include "base/id_map.h"
#include "base/process_file.h"
#include "watcher/meter/meter.h"
#include "watcher/task.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// While the kernel visits a process's pages, its mmap and munmap wait.
#define LARGEST_VISITED (UINT64_C(2) << 30)

static void open_children(struct ledger *ledger, pid_t pid, pid_t tid) {
    AUTO(pids_free) struct pids children = children_of(pid, tid);
    for (size_t i = 0; i < children.list.count; i++)
        ledger_open_account(ledger, children.list.items[i]);
}

// That of its host name, or 0.
static uint64_t uts_namespace(pid_t pid) {
    char path[32];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/ns/uts", pid);
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static bool is_meter(pid_t pid) {
    AUTO(buffer_free) struct buffer name = process_file((uint64_t)pid, "comm");
    return !strcmp(name.data, WATCHER_NAME "\n");
}

// A container that plays another host may descend from the launcher, but has meters of its own.
static void leave_out_other_hosts(struct ledger *ledger) {
    struct account *accounts = ledger->accounts.items;
    uint64_t own = uts_namespace(getpid());
    AUTO_FREE uint64_t *spaces = allocate(ledger->accounts.count, sizeof *spaces);
    AUTO(id_map_free) struct id_map metered = {0};
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        spaces[i] = uts_namespace(accounts[i].pid);
        if (spaces[i] && spaces[i] != own && is_meter(accounts[i].pid))
            id_map_intern(&metered, spaces[i], 0);
    }
    size_t kept = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++)
        if (id_map_find(&metered, spaces[i]) == NO_ID)
            accounts[kept++] = accounts[i];
    ledger->accounts.count = kept;
}

void survey_search(struct ledger *ledger, bool of_caller) {
    if (of_caller)
        open_children(ledger, getpid(), getpid());
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        pid_t pid = ledger->accounts.items[i].pid;
        AUTO(pids_free) struct pids threads = threads_of(pid);
        for (size_t j = 0; j < threads.list.count; j++)
            open_children(ledger, pid, threads.list.items[j]);
    }
    if (of_caller)
        leave_out_other_hosts(ledger);
}

static bool has_forks(const struct ledger *ledger) {
    for (size_t i = 0; i < ledger->accounts.count; i++)
        if (ledger->accounts.items[i].lineage.forked || !ledger->accounts.items[i].looks)
            return true;
    return false;
}

static struct buffer memory_file(const struct account *account, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "task/%d/%s", account->survivor, name);
    return process_file((uint64_t)account->pid, account->survivor ? path : name);
}

static bool read_residence(const struct account *account, struct residence *now) {
    AUTO(buffer_free) struct buffer status = memory_file(account, "status");
    return residence_parse(status.data, now);
}

// After pthread_exit in main, only the other threads' files tell of the process's memory.
static bool find_survivor(struct account *account, struct residence *now) {
    AUTO(pids_free) struct pids threads = threads_of(account->pid);
    for (size_t i = 0; i < threads.list.count; i++) {
        account->survivor = threads.list.items[i];
        if (read_residence(account, now))
            return true;
    }
    return false;
}

static bool look_at(struct ledger *ledger, size_t index, bool with_lineage) {
    struct account *account = &ledger->accounts.items[index];
    // The lineage comes first, lest an exec between the two make a parent's memory the child's own.
    struct lineage lineage = account->lineage;
    if (with_lineage) {
        AUTO(buffer_free) struct buffer stat = process_file((uint64_t)account->pid, "stat");
        lineage = lineage_parse(stat.data);
    }
    struct residence now;
    if (!read_residence(account, &now) && !find_survivor(account, &now))
        return false;
    ledger_enter(ledger, index, now, lineage);
    return true;
}

bool survey_look(struct ledger *ledger) {
    bool with_lineage = has_forks(ledger), any_ended = false;
    struct account *accounts = ledger->accounts.items;
    size_t kept = 0;
    ledger->summit = (struct memory_summit){0};
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        accounts[kept] = accounts[i];
        if (look_at(ledger, kept, with_lineage)) {
            kept++;
        } else {
            ledger_note_ending(ledger, &accounts[kept]);
            any_ended = true;
        }
    }
    ledger->accounts.count = kept;
    return any_ended;
}

// Pages that a process lets go during a census count once in it, and again in those that keep them.
static bool has_any_shrunk(const struct ledger *ledger) {
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        uint64_t before = account->now.anonymous + account->now.mapped;
        struct residence now;
        if (!read_residence(account, &now) || now.anonymous + now.mapped < before - before / 16)
            return true;
    }
    return false;
}

bool survey_census(struct ledger *ledger) {
    AUTO_FREE struct sharing *census = allocate(ledger->accounts.count, sizeof *census);
    bool whole = true;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        // A new fork may be a vfork, whose pages look unshared.
        if (account->now.anonymous + account->now.mapped > LARGEST_VISITED ||
            account->borrows_memory || (account->lineage.forked && account->looks < 2)) {
            whole = false;
            continue;
        }
        AUTO(buffer_free) struct buffer text = memory_file(account, "smaps_rollup");
        whole &= sharing_parse(text.data, &census[i]);
    }
    if (has_any_shrunk(ledger))
        return false;
    ledger_enter_census(ledger, census);
    return whole;
}
