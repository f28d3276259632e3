#include "launch/process/process_tree.h"

#include "base/text.h"
#include "base/vector.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A file of /proc that holds no NUL, or "". The caller frees it.
static char *read_entry(const char *folder, const char *name) {
    char *path = format_text("%s/%s", folder, name), *text = NULL;
    FILE *file = fopen(path, "re");
    size_t capacity = 0;
    bool complete = file && getdelim(&text, &capacity, '\0', file) > 0;
    if (file)
        fclose(file);
    free(path);
    if (complete)
        return text;
    free(text);
    return copy_text("");
}

static struct process_status status_in(const char *folder) {
    char *line = read_entry(folder, "stat");
    const char *name_end = strrchr(line, ')'); // then " STATE PARENT"
    struct process_status status = {0};
    if (name_end && strlen(name_end) > strlen(") S "))
        status = (struct process_status){name_end[2], (pid_t)strtol(name_end + 3, NULL, 10)};
    free(line);
    return status;
}

struct process_status process_status_of(pid_t pid) {
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d", pid);
    return status_in(folder);
}

bool process_tree_is_busy(pid_t pid) {
    VECTOR(pid_t) family = {0};
    VECTOR_PUSH(family, pid);
    bool busy = false;
    for (size_t member = 0; member < family.count && !busy; member++) {
        char pattern[32];
        snprintf(pattern, sizeof pattern, "/proc/%d/task/*", family.items[member]);
        glob_t threads = {0};
        glob(pattern, GLOB_NOSORT, NULL, &threads);
        for (size_t i = 0; i < threads.gl_pathc && !busy; i++) {
            char state = status_in(threads.gl_pathv[i]).state;
            busy = state == 'R' || state == 'D';
            char *children = read_entry(threads.gl_pathv[i], "children"), *rest = children;
            for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
                VECTOR_PUSH(family, child);
            free(children);
        }
        globfree(&threads);
    }
    VECTOR_FREE(family);
    return busy;
}
