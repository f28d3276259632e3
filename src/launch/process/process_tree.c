#include "launch/process/process_tree.h"

#include "base/process_file.h"
#include "base/text.h"
#include "base/vector.h"
#include "layout/process_identity.h"

#include <glob.h>
#include <stdio.h>

static struct process_status status_in(pid_t pid, const char *name) {
    AUTO(buffer_free) struct buffer line = process_file((uint64_t)pid, name);
    struct process_status status = {
        *process_field(line.data, PROCESS_STATE),
        (pid_t)strtol(process_field(line.data, PROCESS_PARENT), NULL, 10)};
    return status;
}

struct process_status process_status_of(pid_t pid) {
    return status_in(pid, "stat");
}

bool process_tree_is_busy(pid_t pid) {
    VECTOR(pid_t) family = {0};
    VECTOR_PUSH(family, pid);
    bool busy = false;
    for (size_t next = 0; next < family.count && !busy; next++) {
        pid_t member = family.items[next];
        char name[64];
        snprintf(name, sizeof name, "/proc/%d/task/*", member);
        AUTO(globfree) glob_t threads = {0};
        glob(name, GLOB_NOSORT, NULL, &threads);
        for (size_t i = 0; i < threads.gl_pathc && !busy; i++) {
            const char *thread = text_base_name(threads.gl_pathv[i]);
            snprintf(name, sizeof name, "task/%s/stat", thread);
            char state = status_in(member, name).state;
            busy = state == 'R' || state == 'D';
            snprintf(name, sizeof name, "task/%s/children", thread);
            AUTO(buffer_free) struct buffer children = process_file((uint64_t)member, name);
            char *rest = children.data;
            for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
                VECTOR_PUSH(family, child);
        }
    }
    VECTOR_FREE(family);
    return busy;
}
