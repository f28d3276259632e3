// What another user may have put in the way of our output. The rule is that of the kernel's
// fs.protected_symlinks, which many machines have off: an entry is planted if it lies in a sticky
// directory that all may write, and belongs to neither us, that directory's owner nor root.
// Both halves go by it, so it needs libc alone. It takes too much stack for a signal handler.
#ifndef NESTPROF_PLANTED_RULE_H
#define NESTPROF_PLANTED_RULE_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PLANTED_MOST_LINKS = 40 // as for the kernel
};

// Of the entry itself, whatever its type. An absent one is not planted.
static inline bool is_planted(const char *path) {
    struct stat entry, folder;
    if (lstat(path, &entry) != 0 || entry.st_uid == geteuid() || entry.st_uid == 0)
        return false;
    char name[PATH_MAX + 1];
    const char *slash = strrchr(path, '/');
    snprintf(name, sizeof name, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    return stat(name, &folder) == 0 && (folder.st_mode & S_ISVTX) && (folder.st_mode & S_IWOTH) &&
           folder.st_uid != entry.st_uid;
}

// Follows the links in `path` as the kernel would, and leaves in `reached` how far it came. Returns
// 0 at the end, EACCES at a planted link, and otherwise ELOOP or ENAMETOOLONG.
static inline int planted_follow(const char *path, char reached[PATH_MAX]) {
    char whole[PATH_MAX], target[PATH_MAX];
    if (snprintf(whole, sizeof whole, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    *reached = '\0';
    for (size_t end = 0, links = 0; whole[end];) {
        size_t start = end + strspn(whole + end, "/");
        end = start + strcspn(whole + start, "/");
        snprintf(reached, PATH_MAX, "%.*s", (int)end, whole);
        ssize_t size = readlink(reached, target, sizeof target);
        if (size <= 0)
            continue;
        if (is_planted(reached))
            return EACCES;
        if (++links > PLANTED_MOST_LINKS)
            return ELOOP;
        size_t kept = *target == '/' ? 0 : start, rest = strlen(whole + end) + 1;
        if (kept + (size_t)size + rest > PATH_MAX)
            return ENAMETOOLONG;
        memmove(whole + kept + size, whole + end, rest);
        memcpy(whole + kept, target, (size_t)size);
        end = 0;
    }
    return 0;
}

#endif
