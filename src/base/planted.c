#include "base/planted.h"

#include "base/text.h"

#include <stdlib.h>

// Whoever opens the path will hear of a loop from the kernel.
bool planted_check_path(const char *path, struct error *error) {
    char reached[PATH_MAX];
    int cause = planted_follow(path, reached);
    if (cause == EACCES)
        return fail(error, "%s is another user's link in a shared directory", reached);
    return cause != ENAMETOOLONG || fail(error, "%s", strerror(cause));
}

bool planted_check_folder(const char *file, struct error *error) {
    AUTO_FREE char *folder = copy_bytes(file, (size_t)text_folder_size(file));
    return planted_check_path(folder, error) || fail_in(error, "cannot write %s", file);
}

bool is_plain_directory(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && !is_planted(path);
}
