#include "runtime/core/planted.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 // as for the kernel
};

static bool refuse(int cause) {
    errno = cause;
    return false;
}

// The folder that holds the entry is the first `folder_size` bytes of `path`.
static bool is_planted(const struct stat *entry, const char *path, size_t folder_size) {
    char name[PATH_MAX + 1];
    struct stat folder;
    snprintf(name, sizeof name, "%.*s.", (int)folder_size, path);
    return entry->st_uid != geteuid() && entry->st_uid != 0 && stat(name, &folder) == 0 &&
           (folder.st_mode & S_ISVTX) && (folder.st_mode & S_IWOTH) &&
           folder.st_uid != entry->st_uid;
}

// Puts the target of `link`, with which `path` starts, in its place.
static bool pass_link(char path[PATH_MAX], const char *link, size_t folder_size) {
    char target[PATH_MAX];
    ssize_t size = readlink(link, target, sizeof target);
    if (size <= 0)
        return false;
    size_t kept = *target == '/' ? 0 : folder_size;
    const char *rest = path + strlen(link);
    if (kept + (size_t)size + strlen(rest) >= PATH_MAX)
        return refuse(ENAMETOOLONG);
    memmove(path + kept + size, rest, strlen(rest) + 1);
    memcpy(path + kept, target, (size_t)size);
    return true;
}

bool planted_is_absent(const char *path) {
    char whole[PATH_MAX], part[PATH_MAX];
    snprintf(whole, sizeof whole, "%s", path);
    for (size_t end = 0, links = 0; whole[end];) {
        size_t start = end + strspn(whole + end, "/");
        end = start + strcspn(whole + start, "/");
        snprintf(part, sizeof part, "%.*s", (int)end, whole);
        struct stat entry;
        if (lstat(part, &entry) != 0)
            return true;
        if ((S_ISLNK(entry.st_mode) || !whole[end]) && is_planted(&entry, whole, start))
            return refuse(EACCES);
        if (!S_ISLNK(entry.st_mode))
            continue;
        if (++links > MOST_LINKS)
            return refuse(ELOOP);
        if (!pass_link(whole, part, start))
            return false;
        end = 0;
    }
    return true;
}
