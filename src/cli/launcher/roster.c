#include "cli/launcher/roster.h"

#include "base/memory.h"
#include "base/planted.h"

#include <dirent.h>
#include <sys/stat.h>

static char *roster_path(const char *directory, const struct job_place *place) {
    return format_text("%s/ranks-%016" PRIx64, directory, place->key);
}

static char *signature_path(const char *directory, const struct job_place *place) {
    char *roster = roster_path(directory, place);
    char *signature = format_text("%s/%d", roster, place->rank);
    free(roster);
    return signature;
}

void roster_open(const char *directory, const struct job_place *place) {
    char *roster = roster_path(directory, place);
    mkdir(roster, ACCESSPERMS);
    free(roster);
}

// Opens the directory first, which makes NFS forget that a name in it was absent.
static bool has_roster(const char *directory, const struct job_place *place) {
    DIR *listing = is_plain_directory(directory) ? opendir(directory) : NULL;
    if (!listing)
        return false;
    char *roster = roster_path(directory, place);
    bool found = is_plain_directory(roster);
    free(roster);
    closedir(listing);
    return found;
}

bool roster_awaits(const char *directory, const struct job_place *place) {
    char *signature = signature_path(directory, place);
    bool awaits = has_roster(directory, place) && access(signature, F_OK) != 0;
    free(signature);
    return awaits;
}

bool roster_sign(const char *directory, const struct job_place *place) {
    if (!has_roster(directory, place))
        return false;
    char *signature = signature_path(directory, place);
    int file = open(signature, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    free(signature);
    if (file >= 0)
        close(file);
    return file >= 0;
}

size_t roster_count(const char *directory, const struct job_place *place) {
    char *roster = roster_path(directory, place);
    DIR *listing = opendir(roster);
    free(roster);
    if (!listing)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

void roster_remove(const char *directory, const struct job_place *place) {
    // Renamed first, or a rank that is starting its next run would find its place free again.
    char *roster = roster_path(directory, place), *closed = format_text("%s.closed", roster);
    int folder = rename(roster, closed) == 0
                     ? open(closed, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                     : -1;
    DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlinkat(dirfd(listing), entry->d_name, 0);
        closedir(listing);
        rmdir(closed);
    } else if (folder >= 0) {
        close(folder);
    }
    free(closed);
    free(roster);
}
