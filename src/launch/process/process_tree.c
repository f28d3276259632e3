#include "launch/process/process_tree.h"

#include "base/process_file.h"
#include "layout/process_identity.h"
#include "watcher/task.h"

struct process_status process_status_of(pid_t pid) {
    AUTO(buffer_free) struct buffer line = process_file((uint64_t)pid, "stat");
    return (struct process_status){
        *process_field(line.data, PROCESS_STATE),
        (pid_t)strtol(process_field(line.data, PROCESS_PARENT), NULL, 10)};
}

bool process_tree_is_busy(pid_t pid) {
    VECTOR(pid_t) family = {0};
    VECTOR_PUSH(family, pid);
    bool busy = false;
    for (size_t next = 0; next < family.count && !busy; next++) {
        pid_t member = family.items[next];
        AUTO(pids_free) struct pids threads = threads_of(member);
        for (size_t i = 0; i < threads.list.count && !busy; i++) {
            struct task task = task_of(member, threads.list.items[i]);
            char state = task_status(&task).state;
            busy = state == 'R' || state == 'D';
            AUTO(pids_free) struct pids children = children_of(member, task.tid);
            for (size_t j = 0; j < children.list.count; j++)
                VECTOR_PUSH(family, children.list.items[j]);
        }
    }
    VECTOR_FREE(family);
    return busy;
}
