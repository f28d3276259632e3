#include "base/planted.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 // as for the kernel, which refuses a path with more
};

bool is_planted(const char *path) {
    struct stat entry, folder;
    if (lstat(path, &entry) != 0 || entry.st_uid == geteuid() || entry.st_uid == 0)
        return false;
    char *name = format_text("%.*s.", text_folder_size(path), path);
    bool planted = stat(name, &folder) == 0 && (folder.st_mode & S_ISVTX) &&
                   (folder.st_mode & S_IWOTH) && folder.st_uid != entry.st_uid;
    free(name);
    return planted;
}

// NULL if it is no link. The caller frees it.
static char *link_target(const char *path) {
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    if (size <= 0)
        return NULL;
    return format_text("%.*s%.*s", *target == '/' ? 0 : text_folder_size(path), path, (int)size,
                       target);
}

// Moves on to the next link in `path`, if there is one: the path with that link's target in its
// place. The caller frees it. A planted link sets `error` and clears `safe` instead.
static char *pass_link(const char *path, bool *safe, struct error *error) {
    char *target = NULL;
    size_t size = 0;
    while (!target && path[size]) {
        size += strspn(path + size, "/");
        size += strcspn(path + size, "/");
        char *part = copy_bytes(path, size);
        target = link_target(part);
        if (target && is_planted(part))
            *safe = fail(error, "%s is another user's link in a shared directory", part);
        free(part);
    }
    char *next = target && *safe ? format_text("%s%s", target, path + size) : NULL;
    free(target);
    return next;
}

bool planted_check_path(const char *path, struct error *error) {
    bool safe = true;
    char *current = copy_text(path);
    for (int links = 0; current && links < MOST_LINKS; links++) {
        char *next = pass_link(current, &safe, error);
        free(current);
        current = next;
    }
    free(current);
    return safe;
}

bool planted_check_folder(const char *file, struct error *error) {
    char *folder = copy_bytes(file, (size_t)text_folder_size(file));
    bool safe = planted_check_path(folder, error) || fail_in(error, "cannot write %s", file);
    free(folder);
    return safe;
}

bool is_plain_directory(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && !is_planted(path);
}
