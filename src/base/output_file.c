#include "base/output_file.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/planted.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const struct output_file *file, struct error *error) {
    return fail(error, "cannot write %s: %s", file->path, strerror(errno));
}

// O_EXCL follows no link, and unlike mkstemp this leaves the permissions to the umask.
static int create_temporary(struct output_file *file) {
    uint64_t word = hash_word((uint64_t)getpid() << 32 ^ clock_ns(CLOCK_REALTIME));
    char *name = format_text("%.*s.nestprof-%016llx.tmp", text_folder_size(file->path), file->path,
                             (unsigned long long)word);
    int descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666), cause = errno;
    if (descriptor >= 0)
        file->temporary = name;
    else
        free(name);
    errno = cause;
    return descriptor;
}

// Names such as /dev/stdout are links to whatever we hold open, a regular file included.
static int descriptor_named(const char *path) {
    static const char *const directories[] = {"/dev/fd/", "/proc/self/fd/"};
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout"))
        return STDOUT_FILENO;
    if (!strcmp(path, "/dev/stderr"))
        return STDERR_FILENO;
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        if (text_starts_with(path, directories[i])) {
            const char *digits = path + strlen(directories[i]);
            size_t count = strspn(digits, "0123456789");
            if (count && count < 10 && !digits[count])
                return (int)strtol(digits, NULL, 10);
        }
    return -1;
}

static int open_target(struct output_file *file) {
    int held = descriptor_named(file->path);
    if (held >= 0)
        return fcntl(held, F_DUPFD_CLOEXEC, 0);
    struct stat entry, target;
    if (lstat(file->path, &entry) || stat(file->path, &target) || S_ISREG(target.st_mode))
        return create_temporary(file);
    if (S_ISLNK(entry.st_mode) && entry.st_uid != geteuid() && entry.st_uid != 0)
        return create_temporary(file); // someone else's link may be planted
    struct error ignored;
    if (is_planted(file->path) || !planted_check_path(file->path, &ignored))
        return create_temporary(file);
    int descriptor = open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor >= 0 && !fstat(descriptor, &target) && S_ISREG(target.st_mode)) {
        close(descriptor); // it was swapped since we looked
        return create_temporary(file);
    }
    return descriptor;
}

bool output_file_open(struct output_file *file, const char *path, struct error *error) {
    *file = (struct output_file){0};
    if (!planted_check_folder(path, error))
        return false;
    if (inputs_include(strcmp(path, "-") ? path : "/dev/stdout"))
        return fail(error, "the output %s is also an input. Choose another with -o", path);
    file->path = copy_text(path);
    int descriptor = open_target(file);
    if (descriptor >= 0 && (file->stream = fdopen(descriptor, "w")))
        return true;
    cannot_write(file, error);
    if (descriptor >= 0)
        close(descriptor);
    output_file_discard(file);
    return false;
}

bool output_file_sync(struct output_file *file, struct error *error) {
    if (fflush(file->stream) || ferror(file->stream))
        return cannot_write(file, error);
    if (!file->temporary || file->unsynced || file->is_on_disk)
        return true;
    if (fsync(fileno(file->stream)) && errno != EINVAL)
        return cannot_write(file, error);
    file->is_on_disk = true;
    return true;
}

// Makes the rename last, since the caller may next delete what the file was made from. Not every
// directory allows it, and the file is in place regardless.
static void sync_directory(const char *path) {
    AUTO_FREE char *name = format_text("%.*s.", text_folder_size(path), path);
    int descriptor = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static bool close_and_rename(struct output_file *file) {
    FILE *stream = file->stream;
    file->stream = NULL;
    if (fclose(stream))
        return false;
    if (!file->temporary)
        return true;
    if (rename(file->temporary, file->path))
        return false;
    free(file->temporary);
    file->temporary = NULL;
    if (!file->unsynced)
        sync_directory(file->path);
    return true;
}

bool output_file_commit(struct output_file *file, struct error *error) {
    bool ok =
        output_file_sync(file, error) && (close_and_rename(file) || cannot_write(file, error));
    output_file_discard(file);
    return ok;
}

void output_file_discard(struct output_file *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct output_file){0};
}
