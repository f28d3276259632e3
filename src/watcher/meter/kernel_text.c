#include "watcher/meter/kernel_text.h"

#include "base/memory.h"
#include "base/text.h"
#include "layout/process_identity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    FORKED_WITHOUT_EXEC = 0x40 // the kernel's PF_FORKNOEXEC
};

static const char *next_line(const char *line) {
    const char *end = strchrnul(line, '\n');
    return *end ? end + 1 : end;
}

bool keyed_number(const char *text, const char *key, uint64_t *number) {
    size_t size = strlen(key);
    for (const char *line = text; *line; line = next_line(line)) {
        if (strncmp(line, key, size) != 0 || (line[size] != ' ' && line[size] != '\t'))
            continue;
        char *end;
        *number = strtoull(line + size, &end, 10);
        *number *= text_starts_with(end, " kB") ? 1024 : 1;
        return end != line + size;
    }
    return false;
}

static uint64_t number_or_zero(const char *text, const char *key) {
    uint64_t number;
    return keyed_number(text, key, &number) ? number : 0;
}

bool residence_parse(const char *status, struct residence *residence) {
    *residence = (struct residence){.mapped = number_or_zero(status, "RssFile:") +
                                              number_or_zero(status, "RssShmem:"),
                                    .high_water = number_or_zero(status, "VmHWM:"),
                                    .address_peak = number_or_zero(status, "VmPeak:"),
                                    .parent = (pid_t)number_or_zero(status, "PPid:"),
                                    .runs = strstr(status, "\nState:\tR")};
    return keyed_number(status, "RssAnon:", &residence->anonymous);
}

bool sharing_parse(const char *rollup, struct sharing *sharing) {
    uint64_t resident, share, anonymous, anonymous_share;
    if (!keyed_number(rollup, "Rss:", &resident) || !keyed_number(rollup, "Pss:", &share) ||
        !keyed_number(rollup, "Anonymous:", &anonymous) || anonymous > resident)
        return false;
    if (!keyed_number(rollup, "Pss_Anon:", &anonymous_share)) // older kernels do not split it
        anonymous_share = anonymous;
    anonymous_share = MIN(anonymous_share, MIN(anonymous, share));
    *sharing =
        (struct sharing){anonymous, resident - anonymous, anonymous_share, share - anonymous_share};
    return true;
}

struct lineage lineage_parse(const char *stat) {
    const enum process_field flags = 9, minor_faults = 10;
    return (struct lineage){strtoull(process_field(stat, flags), NULL, 10) & FORKED_WITHOUT_EXEC,
                            strtoull(process_field(stat, minor_faults), NULL, 10)};
}

// The caller frees it. Empty past the last.
static char *field_of(const char *line, char separator, unsigned index) {
    const char ends[] = {separator, '\n', '\0'};
    for (; index; index--) {
        line += strcspn(line, ends);
        line += *line == separator;
    }
    return copy_bytes(line, strcspn(line, ends));
}

static bool lists_memory(const char *list) {
    AUTO_FREE char *closed = format_text(",%s,", list);
    return strstr(closed, ",memory,");
}

// Lines are "ID:CONTROLLERS:PATH". Where both versions are mounted, the first has the controller.
static char *cgroup_path(const char *cgroups, bool *is_v1) {
    char *path = NULL;
    for (const char *line = cgroups; *line && !*is_v1; line = next_line(line)) {
        AUTO_FREE char *controllers = field_of(line, ':', 1);
        const char *start = line + strcspn(line, "/\n");
        if (*start != '/' || (*controllers && !lists_memory(controllers)))
            continue;
        free(path);
        path = copy_bytes(start, strcspn(start, "\n"));
        *is_v1 = *controllers;
    }
    return path;
}

// Lines are "ID PARENT DEVICE ROOT POINT ... - TYPE SOURCE OPTIONS".
static bool mounts_cgroups(const char *line, bool is_v1) {
    const char *dash = memmem(line, strcspn(line, "\n"), " - cgroup", strlen(" - cgroup"));
    if (!dash)
        return false;
    AUTO_FREE char *type = field_of(dash, ' ', 2), *options = field_of(dash, ' ', 4);
    return is_v1 ? !strcmp(type, "cgroup") && lists_memory(options) : !strcmp(type, "cgroup2");
}

struct cgroup_place cgroup_place_parse(const char *cgroups, const char *mounts) {
    struct cgroup_place place = {0};
    AUTO_FREE char *path = cgroup_path(cgroups, &place.is_v1);
    for (const char *line = mounts; path && *line && !place.folder; line = next_line(line)) {
        if (!mounts_cgroups(line, place.is_v1))
            continue;
        AUTO_FREE char *root = field_of(line, ' ', 3), *point = field_of(line, ' ', 4);
        size_t hidden = strcmp(root, "/") ? strlen(root) : 0; // in a container
        if (strncmp(path, root, hidden) != 0 || (path[hidden] && path[hidden] != '/'))
            continue;
        place.folder = format_text("%s%s", point, strcmp(path + hidden, "/") ? path + hidden : "");
        place.mount_size = strlen(point);
    }
    return place;
}
