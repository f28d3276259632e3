#include "watcher/meter/confines.h"

#include "base/process_file.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNLIMITED (UINT64_C(1) << 60) // version 1 has a huge number for "none"

enum {
    LONGEST_FILE = 4096
};

static void read_text(const char *path, char text[LONGEST_FILE]) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, LONGEST_FILE - 1);
    text[size > 0 ? size : 0] = '\0';
    if (file >= 0)
        close(file);
}

static bool read_kills(const char *path, uint64_t *kills) {
    char text[LONGEST_FILE];
    read_text(path, text);
    return keyed_number(text, "oom_kill", kills);
}

uint64_t confines_oom_kills(const struct confines *confines) {
    uint64_t kills;
    return confines->kills_path && read_kills(confines->kills_path, &kills) ? kills : 0;
}

static void take_group(struct confines *confines, const char *folder, bool is_v1) {
    AUTO_FREE char *limit_path =
        format_text("%s/memory.%s", folder, is_v1 ? "limit_in_bytes" : "max");
    AUTO_FREE char *kills_path =
        format_text("%s/memory.%s", folder, is_v1 ? "oom_control" : "events");
    char text[LONGEST_FILE];
    read_text(limit_path, text);
    uint64_t limit = strtoull(text, NULL, 10), kills;
    struct memory_limits *limits = &confines->limits;
    struct stat status;
    // Of equal limits the outer one is met first, since more processes share it.
    if (limit && limit <= (limits->cgroup ?: UNLIMITED) && stat(folder, &status) == 0) {
        limits->cgroup = limit;
        limits->cgroup_id = status.st_ino;
    }
    if (!confines->kills_path && read_kills(kills_path, &kills))
        confines->kills_path = copy_text(kills_path);
}

static struct confines confines_of_cgroup(struct cgroup_place place) {
    struct confines confines = {0};
    AUTO_FREE char *folder = copy_text(place.folder ?: "");
    for (char *end = strchr(folder, '\0'); end > folder && end >= folder + place.mount_size;) {
        *end = '\0';
        take_group(&confines, folder, place.is_v1);
        end = strrchr(folder, '/') ?: folder;
    }
    return confines;
}

static uint64_t slurm_number(const char *variable) {
    uint64_t number = strtoull(getenv(variable) ?: "", NULL, 10);
    return number <= INT32_MAX ? number : 0;
}

// With --mem-per-cpu, a step's variables tell only its own share, so a cgroup knows better.
static uint64_t slurm_limit(bool has_cgroup) {
    uint64_t mebibytes = slurm_number("SLURM_MEM_PER_NODE");
    if (!mebibytes && !has_cgroup)
        mebibytes = slurm_number("SLURM_MEM_PER_CPU") * slurm_number("SLURM_CPUS_ON_NODE");
    return mebibytes < UNLIMITED >> 20 ? mebibytes << 20 : 0;
}

struct confines confines_find(void) {
    AUTO(buffer_free) struct buffer cgroups = process_file(PROCESS_SELF, "cgroup");
    AUTO(buffer_free) struct buffer mounts = process_file(PROCESS_SELF, "mountinfo");
    struct cgroup_place place = cgroup_place_parse(cgroups.data, mounts.data);
    struct confines confines = confines_of_cgroup(place);
    free(place.folder);
    char text[LONGEST_FILE];
    read_text("/proc/meminfo", text);
    keyed_number(text, "MemTotal:", &confines.limits.host);
    confines.limits.slurm = slurm_limit(confines.limits.cgroup);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur < UNLIMITED)
        confines.limits.address_space = address_space.rlim_cur;
    return confines;
}
