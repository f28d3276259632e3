#include "launch/job/attendance.h"

#include "base/memory.h"
#include "base/planted.h"

#include <dirent.h>
#include <sys/stat.h>

static char *attendance_path(const char *directory, const struct job_place *place) {
    return format_text("%s/ranks-%016" PRIx64, directory, place->key);
}

static char *signature_path(const char *directory, const struct job_place *place) {
    AUTO_FREE char *attendance = attendance_path(directory, place);
    return format_text("%s/%d", attendance, place->rank);
}

void attendance_open(const char *directory, const struct job_place *place) {
    AUTO_FREE char *attendance = attendance_path(directory, place);
    mkdir(attendance, ACCESSPERMS);
}

// Opens the directory first, which makes NFS forget that a name in it was absent.
static bool has_attendance(const char *directory, const struct job_place *place) {
    DIR *listing = is_plain_directory(directory) ? opendir(directory) : NULL;
    if (!listing)
        return false;
    AUTO_FREE char *attendance = attendance_path(directory, place);
    bool found = is_plain_directory(attendance);
    closedir(listing);
    return found;
}

bool attendance_awaits(const char *directory, const struct job_place *place) {
    AUTO_FREE char *signature = signature_path(directory, place);
    return has_attendance(directory, place) && access(signature, F_OK) != 0;
}

bool attendance_sign(const char *directory, const struct job_place *place) {
    if (!has_attendance(directory, place))
        return false;
    AUTO_FREE char *signature = signature_path(directory, place);
    int file = open(signature, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (file >= 0)
        close(file);
    return file >= 0;
}

size_t attendance_count(const char *directory, const struct job_place *place) {
    AUTO_FREE char *attendance = attendance_path(directory, place);
    DIR *listing = opendir(attendance);
    if (!listing)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

void attendance_remove(const char *directory, const struct job_place *place) {
    // Renamed first, or a rank that is starting its next run would find its place free again.
    AUTO_FREE char *attendance = attendance_path(directory, place),
                   *closed = format_text("%s.closed", attendance);
    int folder = rename(attendance, closed) == 0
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
}
