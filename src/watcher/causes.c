#include "watcher/causes.h"

#include "base/memory.h"
#include "base/text.h"
#include "runtime/unwind/files.h"
#include "watcher/memory.h"

#include <fcntl.h>

#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// Newer than the oldest headers that we build with. They have one number on every processor.
enum {
    CALL_IO_URING_ENTER = 426,
    CALL_CLONE3 = 435,
    CALL_OPENAT2 = 437,
    CALL_EPOLL_PWAIT2 = 441,
    CALL_FUTEX_WAITV = 449,
    CALL_FUTEX_WAIT = 455,
};

enum subject {
    NOTHING,
    DESCRIPTOR,   // in the first argument; its type decides the cause
    TRANSFER,     // and the third is a size
    VECTORS,      // or the second and third are an array of iovec
    PATH,         // in the first argument
    PATH_AT,      // in the second, from the folder in the first
    SIGNAL,       // from a child, if there is one, as a shell waits
    POLLED_ARRAY, // the second argument counts descriptors; with none it is a sleep
    POLLED_SET,   // likewise the first
};

struct known_call {
    int number;
    enum arena_state kind;
    enum subject subject;
};

#define ON_FILE(name, subject)                                                                     \
    { SYS_##name, ARENA_FOR_FILE, subject }
#define ON_PIPE(name, subject)                                                                     \
    { SYS_##name, ARENA_FOR_PIPE, subject }

// clang-format off
static const struct known_call known_calls[] = {
    {SYS_futex, ARENA_FOR_LOCK, NOTHING}, {CALL_FUTEX_WAITV, ARENA_FOR_LOCK, NOTHING},
    {CALL_FUTEX_WAIT, ARENA_FOR_LOCK, NOTHING}, {SYS_semop, ARENA_FOR_LOCK, NOTHING},
    {SYS_semtimedop, ARENA_FOR_LOCK, NOTHING},

    {SYS_nanosleep, ARENA_FOR_SLEEP, NOTHING}, {SYS_clock_nanosleep, ARENA_FOR_SLEEP, NOTHING},

    {SYS_rt_sigsuspend, ARENA_FOR_SLEEP, SIGNAL},

    {SYS_wait4, ARENA_FOR_CHILD, NOTHING}, {SYS_waitid, ARENA_FOR_CHILD, NOTHING},
    {SYS_clone, ARENA_FOR_CHILD, NOTHING}, {CALL_CLONE3, ARENA_FOR_CHILD, NOTHING},

    ON_FILE(read, TRANSFER), ON_FILE(write, TRANSFER), ON_FILE(pread64, TRANSFER),
    ON_FILE(pwrite64, TRANSFER), ON_FILE(readahead, TRANSFER), ON_FILE(readv, VECTORS),
    ON_FILE(writev, VECTORS), ON_FILE(preadv, VECTORS), ON_FILE(pwritev, VECTORS),
    ON_FILE(preadv2, VECTORS), ON_FILE(pwritev2, VECTORS), ON_FILE(fsync, DESCRIPTOR),
    ON_FILE(fdatasync, DESCRIPTOR), ON_FILE(sync_file_range, DESCRIPTOR),
    ON_FILE(syncfs, DESCRIPTOR), ON_FILE(ftruncate, DESCRIPTOR), ON_FILE(fallocate, DESCRIPTOR),
    ON_FILE(fadvise64, DESCRIPTOR), ON_FILE(flock, DESCRIPTOR), ON_FILE(fcntl, DESCRIPTOR),
    ON_FILE(ioctl, DESCRIPTOR), ON_FILE(lseek, DESCRIPTOR), ON_FILE(fstat, DESCRIPTOR),
    ON_FILE(fstatfs, DESCRIPTOR), ON_FILE(fchmod, DESCRIPTOR), ON_FILE(getdents64, DESCRIPTOR),
    ON_FILE(sendfile, DESCRIPTOR), ON_FILE(splice, DESCRIPTOR),
    ON_FILE(copy_file_range, DESCRIPTOR), ON_FILE(openat, PATH_AT), ON_FILE(newfstatat, PATH_AT),
    ON_FILE(statx, PATH_AT), ON_FILE(faccessat, PATH_AT), ON_FILE(unlinkat, PATH_AT),
    ON_FILE(mkdirat, PATH_AT), ON_FILE(renameat, PATH_AT), ON_FILE(renameat2, PATH_AT),
    ON_FILE(readlinkat, PATH_AT), ON_FILE(truncate, PATH), ON_FILE(statfs, PATH),
    ON_FILE(chdir, PATH), ON_FILE(close, NOTHING), ON_FILE(sync, NOTHING), ON_FILE(msync, NOTHING),
    ON_FILE(io_submit, NOTHING), ON_FILE(io_getevents, NOTHING), ON_FILE(io_pgetevents, NOTHING),
    {CALL_OPENAT2, ARENA_FOR_FILE, PATH_AT}, {CALL_IO_URING_ENTER, ARENA_FOR_FILE, NOTHING},

    ON_PIPE(recvfrom, TRANSFER), ON_PIPE(sendto, TRANSFER), ON_PIPE(recvmsg, DESCRIPTOR),
    ON_PIPE(sendmsg, DESCRIPTOR), ON_PIPE(recvmmsg, DESCRIPTOR), ON_PIPE(sendmmsg, DESCRIPTOR),
    ON_PIPE(accept, DESCRIPTOR), ON_PIPE(accept4, DESCRIPTOR), ON_PIPE(connect, DESCRIPTOR),
    ON_PIPE(ppoll, POLLED_ARRAY), ON_PIPE(pselect6, POLLED_SET), ON_PIPE(epoll_pwait, NOTHING),
    ON_PIPE(msgrcv, NOTHING), ON_PIPE(msgsnd, NOTHING), ON_PIPE(mq_timedreceive, NOTHING),
    ON_PIPE(mq_timedsend, NOTHING), {CALL_EPOLL_PWAIT2, ARENA_FOR_PIPE, NOTHING},

#ifdef SYS_open // younger processors have none of these
    {SYS_pause, ARENA_FOR_SLEEP, NOTHING}, {SYS_vfork, ARENA_FOR_CHILD, NOTHING},
    ON_FILE(open, PATH), ON_FILE(creat, PATH), ON_FILE(stat, PATH), ON_FILE(lstat, PATH),
    ON_FILE(access, PATH), ON_FILE(unlink, PATH), ON_FILE(mkdir, PATH), ON_FILE(rmdir, PATH),
    ON_FILE(rename, PATH), ON_FILE(readlink, PATH),
    ON_PIPE(poll, POLLED_ARRAY), ON_PIPE(select, POLLED_SET), ON_PIPE(epoll_wait, NOTHING),
#endif
};
// clang-format on

// From what is cached, so that a network filesystem's server hears nothing of it.
static void settle_kind(const char *path, struct cause *cause) {
    struct statx status;
    if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
        return;
    if (S_ISFIFO(status.stx_mode) || S_ISSOCK(status.stx_mode) ||
        text_starts_with(cause->path, "/dev/pts/") || text_starts_with(cause->path, "/dev/tty"))
        cause->kind = ARENA_FOR_PIPE;
    else if (S_ISCHR(status.stx_mode)) // such as a GPU's driver
        *cause = (struct cause){.kind = ARENA_FOR_OTHER};
}

struct link {
    char text[64];
};

static struct link read_descriptor(const struct task *task, int descriptor, char path[PATH_MAX]) {
    struct link link;
    if (descriptor == AT_FDCWD)
        snprintf(link.text, sizeof link.text, "/proc/%d/cwd", task->tid);
    else
        snprintf(link.text, sizeof link.text, "/proc/%d/fd/%d", task->tid, descriptor);
    ssize_t size = readlink(link.text, path, PATH_MAX - 1);
    path[size < 0 ? 0 : size] = '\0';
    drop_deleted_mark(path);
    return link;
}

static void name_descriptor(const struct task *task, int descriptor, struct cause *cause) {
    struct link link = read_descriptor(task, descriptor, cause->path);
    if (*cause->path == '/') {
        settle_kind(link.text, cause);
    } else if (*cause->path) { // as "pipe:[4711]", whose number tells a user nothing
        cause->kind = strstr(cause->path, "[timerfd]") ? ARENA_FOR_SLEEP : ARENA_FOR_PIPE;
        if (!text_starts_with(cause->path, "anon_inode:"))
            *strchrnul(cause->path, ':') = '\0';
    }
}

static void name_path(const struct task *task, int folder, uintptr_t address, struct cause *cause) {
    char name[PATH_MAX];
    if (!memory_read_text(address, name, sizeof name))
        return;
    if (*name != '/')
        read_descriptor(task, folder, cause->path);
    size_t size = strlen(cause->path);
    const char *rest = text_starts_with(name, "./") ? name + 2 : name;
    snprintf(cause->path + size, PATH_MAX - size, "%s%s", size > 1 && *rest ? "/" : "", rest);
}

static uint64_t size_of_vectors(uintptr_t array, uint64_t count) {
    uint64_t size = 0;
    struct iovec vector;
    for (uint64_t i = 0; i < count && i < IOV_MAX; i++)
        if (MEMORY_READ(&vector, array + i * sizeof vector))
            size += vector.iov_len;
    return size;
}

static struct known_call find_call(int64_t number) {
    for (size_t i = 0; i < COUNT_OF(known_calls); i++)
        if (known_calls[i].number == number)
            return known_calls[i];
    return (struct known_call){.kind = ARENA_FOR_OTHER};
}

void cause_of_call(const struct task *task, const struct call *call, struct cause *cause) {
    struct known_call known = find_call(call->number);
    const uint64_t *arguments = call->arguments;
    cause->kind = known.kind;
    cause->path[0] = '\0';
    cause->request = known.subject == TRANSFER  ? arguments[2]
                     : known.subject == VECTORS ? size_of_vectors(arguments[1], arguments[2])
                                                : 0;
    switch (known.subject) {
    case DESCRIPTOR:
    case TRANSFER:
    case VECTORS:
        name_descriptor(task, (int)arguments[0], cause);
        break;
    case PATH:
        name_path(task, AT_FDCWD, arguments[0], cause);
        break;
    case PATH_AT:
        name_path(task, (int)arguments[0], arguments[1], cause);
        break;
    case POLLED_ARRAY:
    case POLLED_SET:
        if (!(uint32_t)arguments[known.subject == POLLED_ARRAY])
            cause->kind = ARENA_FOR_SLEEP;
        break;
    case SIGNAL: {
        AUTO(pids_free) struct pids children = children_of(task->pid, task->tid);
        cause->kind = children.list.count ? ARENA_FOR_CHILD : cause->kind;
        break;
    }
    case NOTHING:
        break;
    }
}
