#include "launch/process/descriptors.h"

#include "launch/process/process_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_IDLE_LOOKS = 20
};

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool refers_to(int descriptor, const struct stat *file) {
    struct stat status;
    return fstat(descriptor, &status) == 0 && is_same_file(&status, file);
}

// Such a lock, taken before the exec of nestprof, passes to no child and ends with any close.
static bool bears_record_lock(int descriptor) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK &&
           lock.l_pid == getpid();
}

// When a rank's socket closes without a goodbye, Hydra kills the job, and the packing with it.
static bool is_link_to_mpi_launcher(int descriptor) {
    const char *link = getenv("PMI_FD");
    return link && *link && strtol(link, NULL, 10) == descriptor;
}

static bool is_needed(int descriptor, const char *output) {
    struct stat file;
    return descriptor == STDERR_FILENO || is_link_to_mpi_launcher(descriptor) ||
           bears_record_lock(descriptor) ||
           (output && stat(output, &file) == 0 && refers_to(descriptor, &file));
}

static void release(int descriptor) {
    close(descriptor);
    if (descriptor <= STDERR_FILENO) // the lowest free number, since those below it are open
        open("/dev/null", O_RDWR | O_CLOEXEC);
}

static void release_inherited(bool all, const char *output) {
    DIR *listing = opendir("/proc/self/fd");
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        // Ours all close on exec, and no inherited one does.
        bool inherited = entry->d_name[0] != '.' && fcntl(descriptor, F_GETFD) == 0;
        if (inherited && (all || !is_needed(descriptor, output)))
            release(descriptor);
    }
    closedir(listing);
}

struct shared_pipe descriptors_release(const char *output) {
    struct shared_pipe pipe = {0};
    pipe.held = fstat(STDERR_FILENO, &pipe.identity) == 0 &&
                (S_ISFIFO(pipe.identity.st_mode) || S_ISSOCK(pipe.identity.st_mode)) &&
                refers_to(STDOUT_FILENO, &pipe.identity) && !is_needed(STDOUT_FILENO, output);
    release_inherited(false, output);
    return pipe;
}

void descriptors_release_all(void) {
    release_inherited(true, NULL);
}

// True too when there is no telling.
static bool process_holds(pid_t pid, const struct stat *file) {
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%d/fd", pid);
    DIR *listing = opendir(folder);
    if (!listing)
        return true;
    bool found = false;
    struct stat status;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = !fstatat(dirfd(listing), entry->d_name, &status, 0) && is_same_file(&status, file);
    closedir(listing);
    return found;
}

void shared_pipe_look(struct shared_pipe *pipe, pid_t program) {
    // One busy moment does not clear the count, since a program may wait by polling.
    if (process_holds(program, &pipe->identity))
        pipe->idle_looks = 0;
    else if (!process_tree_is_busy(program))
        pipe->idle_looks++;
    else if (pipe->idle_looks)
        pipe->idle_looks--;
    if (pipe->idle_looks < MOST_IDLE_LOOKS)
        return;
    release(STDERR_FILENO);
    pipe->held = false;
}
