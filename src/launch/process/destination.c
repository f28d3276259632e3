#include "launch/process/destination.h"

#include "base/input_file.h"
#include "base/notice.h"
#include "base/planted.h"
#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "pack/packing.h"
#include "rundir/files/liveness.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LOCK_ATTEMPTS = 200,
    RECORD_ATTEMPTS = 50,
    PAUSE_US = 10000,
    SILENCE_SECONDS = 120
};

static bool exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

// Returns 0 or an errno. Of several runs that try at once, one succeeds.
static int make_directory(const char *path) {
    return mkdir(path, ACCESSPERMS) == 0 ? 0 : errno;
}

static bool cannot_write(struct destination *destination, int cause, struct error *error) {
    destination->unwritable =
        cause == EACCES || cause == EPERM || cause == EROFS || cause == ENOSPC || cause == EDQUOT;
    return fail(error, "cannot write %s: %s. Choose another output with -o", destination->file,
                strerror(cause));
}

// Claims before it looks for the file: a run that ends makes its file before it gives up its claim.
static bool claim_numbered(struct destination *destination, const char *name, unsigned first,
                           struct error *error) {
    for (unsigned number = first;; number++) {
        destination_free(destination);
        destination->file =
            number ? format_text("%s.%u.nprof", name, number) : format_text("%s.nprof", name);
        destination->directory = format_text("%s.d", destination->file);
        if (exists(destination->file))
            continue;
        int cause = make_directory(destination->directory);
        if (cause == EEXIST)
            continue;
        if (cause)
            return cannot_write(destination, cause, error);
        if (!exists(destination->file))
            return true;
        rmdir(destination->directory);
    }
}

static bool move_aside(struct destination *destination, struct error *error) {
    AUTO_FREE char *aside = name_aside(destination->file, ".d");
    bool moved = rename(destination->directory, aside) == 0;
    bool gone = moved || errno == ENOENT || cannot_write(destination, errno, error);
    if (moved)
        notice("%s held an earlier run's data, which is now in %s", destination->directory, aside);
    return gone;
}

static bool clear_the_way(struct destination *destination, struct error *error) {
    const char *directory = destination->directory;
    bool is_run = rundir_exists(directory);
    // A run that has just ended takes its directory away.
    if (rmdir(directory) == 0 || errno == ENOENT)
        return true;
    if (!is_run)
        return fail(error,
                    "%s is in the way, and is not a run directory. Choose another output "
                    "with -o",
                    directory);
    return move_aside(destination, error);
}

static bool is_out_of_sight(const struct launch_record *record) {
    struct containers containers = {0};
    bool seen =
        is_this_host(record->host) && can_see_into(&containers, (uint32_t)record->pid_namespace);
    containers_free(&containers);
    return !seen;
}

// Nothing tells whether a process on another host, or in the next container, is alive, except that
// it goes on writing.
static bool is_written_from_afar(const char *directory) {
    AUTO(launch_record_free) struct launch_record record;
    struct error ignored;
    struct stat status;
    return launch_record_read(&record, directory, &ignored) && record.run_id &&
           !record.program_pid && is_out_of_sight(&record) && stat(directory, &status) == 0 &&
           time(NULL) - status.st_mtime < SILENCE_SECONDS;
}

// Where locks do not reach across hosts, a new directory may be about to get its launch record.
static void await_record(const char *directory) {
    struct stat status;
    for (int attempt = 0; attempt < RECORD_ATTEMPTS; attempt++) {
        if (rundir_exists(directory) || stat(directory, &status) != 0 ||
            time(NULL) - status.st_mtime >= SILENCE_SECONDS)
            return;
        usleep(PAUSE_US);
    }
}

static bool is_in_use(const char *directory) {
    await_record(directory);
    return rundir_is_live(directory) || is_written_from_afar(directory);
}

// Any run may be a task that has queued for days, of a launcher that we do not know. So none fails
// for a name.
static bool claim_beside(struct destination *destination, struct error *error) {
    AUTO_FREE char *output = copy_text(destination->file);
    const char *suffix = strrchr(output, '.');
    bool usual = suffix && !strcmp(suffix, ".nprof");
    AUTO_FREE char *stem = copy_bytes(output, usual ? (size_t)(suffix - output) : strlen(output));
    bool claimed = claim_numbered(destination, stem, 1, error);
    if (claimed)
        notice("another run is still recording to %s, so this one goes to %s", output,
               destination->file);
    return claimed;
}

static bool claim_named(struct destination *destination, struct error *error) {
    destination->directory = format_text("%s.d", destination->file);
    int cause = make_directory(destination->directory);
    if (cause == EEXIST && !is_in_use(destination->directory)) {
        if (!clear_the_way(destination, error))
            return false;
        cause = make_directory(destination->directory);
    }
    if (cause == EEXIST)
        return claim_beside(destination, error);
    return !cause || cannot_write(destination, cause, error);
}

// For a device or a FIFO, beside which nothing belongs.
static bool claim_temporary(struct destination *destination, struct error *error) {
    const char *parent = getenv("TMPDIR");
    destination->directory = format_text("%s/nestprof-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(destination->directory) ||
           fail(error, "cannot make %s: %s", destination->directory, strerror(errno));
}

// By its name or its contents. Anything else is more likely a slip, such as the program's input.
static bool is_profile(const char *path) {
    const char *suffix = strrchr(path, '.');
    if (suffix && !strcmp(suffix, ".nprof"))
        return true;
    struct input_file file;
    struct error ignored;
    if (!input_file_open(&file, path, &ignored))
        return false;
    bool recognised = nprof_recognise(file.bytes, file.size);
    input_file_close(&file);
    return recognised;
}

static bool claim_output(struct destination *destination, const char *output, const char *program,
                         struct error *error) {
    if (!*output || !strcmp(output, "-") || !strcmp(output, "/dev/stdout"))
        return fail(error, "-o needs a file name; standard output belongs to the program");
    destination->file = copy_text(output);
    struct stat file, executable;
    if (stat(output, &file) != 0)
        return claim_named(destination, error);
    if (S_ISDIR(file.st_mode))
        return cannot_write(destination, EISDIR, error);
    if (stat(program, &executable) == 0 && file.st_dev == executable.st_dev &&
        file.st_ino == executable.st_ino)
        return fail(error, "the output %s is the program itself", output);
    if (S_ISREG(file.st_mode) && file.st_size && !is_profile(output))
        return fail(error,
                    "%s exists and is not a profile. Remove it, or choose another output with -o",
                    output);
    if (eaccess(output, W_OK) != 0)
        return cannot_write(destination, errno, error);
    return S_ISREG(file.st_mode) ? claim_named(destination, error)
                                 : claim_temporary(destination, error);
}

static bool claim_for_job(struct destination *destination, const char *output, const char *program,
                          struct error *error) {
    struct stat status;
    if (stat(output, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return fail(error, "the ranks of a job cannot share %s. Give -o a regular file", output);
    return claim_output(destination, output, program, error);
}

// Keeps a run from taking another's new directory for an abandoned one. Some shared filesystems
// have no locks, so a run goes on without. Returns a descriptor to close, or -1.
static int lock_parent(const char *output) {
    AUTO_FREE char *copy = copy_text(output ? output : ".");
    int parent = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int attempt = 0; parent >= 0 && attempt < LOCK_ATTEMPTS; attempt++) {
        if (flock(parent, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(PAUSE_US);
    }
    return parent;
}

bool destination_claim(struct destination *destination, const char *output, const char *program,
                       const struct launch_record *record, bool job, struct error *error) {
    *destination = (struct destination){0};
    if (output && !planted_check_folder(output, error))
        return false;
    int lock = lock_parent(output);
    bool claimed = !output ? claim_numbered(destination, text_base_name(program), 0, error)
                   : job   ? claim_for_job(destination, output, program, error)
                           : claim_output(destination, output, program, error);
    // A full disk must not stop the program. Packing reports it, if it lasts.
    if (claimed)
        launch_record_write(record, destination->directory, error);
    if (lock >= 0)
        close(lock);
    return claimed;
}

bool destination_remove_directory(const struct destination *destination, struct error *error) {
    const char *directory = destination->directory;
    AUTO_FREE char *hidden =
        format_text("%.*s.nestprof-%d.removed", (int)(text_base_name(directory) - directory),
                    directory, (int)getpid());
    bool renamed = !exists(hidden) && rename(directory, hidden) == 0;
    bool removed = rundir_remove(renamed ? hidden : directory, error);
    if (renamed && !removed)
        rename(hidden, directory);
    return removed;
}

void destination_free(struct destination *destination) {
    free(destination->file);
    free(destination->directory);
    *destination = (struct destination){0};
}
