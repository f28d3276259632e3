#include "runtime/sources/cpu/calls.h"

#include "runtime/core/kernel.h"
#include "runtime/core/stack_tree.h"
#include "runtime/core/string_builder.h"

#include <fcntl.h>
#include <limits.h>

enum {
    LARGEST_EXACT_SIZE = 4096
};

// So that sizes which vary make few records.
static uint32_t coarse_size(long size) {
    uint32_t bytes = size < 0 ? 0 : size > INT_MAX ? INT_MAX : (uint32_t)size;
    int dropped = bytes > LARGEST_EXACT_SIZE ? 28 - __builtin_clz(bytes) : 0;
    return bytes >> dropped << dropped;
}

static bool is_file(const char *path) {
    return path[0] == '/' && !string_starts_with(path, "/dev/pts/") &&
           !string_starts_with(path, "/dev/tty");
}

static struct call_meaning on_descriptor(long descriptor, long size, bool with_pipes,
                                         struct arena_share *share) {
    char link[48], path[PATH_MAX];
    struct string_builder name = string_start(link, sizeof link);
    string_add(&name, "/proc/thread-self/fd/");
    string_add_number(&name, (uint32_t)descriptor);
    long length = syscall(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    if (length <= 0)
        return (struct call_meaning){ARENA_IN_SYSTEM, ARENA_FOR_OTHER};
    path[length] = '\0';
    if (is_file(path) || with_pipes)
        share->file = stack_tree_file(path);
    share->request_size = share->file ? coarse_size(size) : 0;
    return is_file(path) ? (struct call_meaning){ARENA_IN_FILE_SYSTEM, ARENA_FOR_FILE}
                         : (struct call_meaning){ARENA_IN_SYSTEM, ARENA_FOR_PIPE};
}

static enum arena_state wait_in(long number) {
    switch (number) {
    case SYS_futex:
        return ARENA_FOR_LOCK;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
#ifdef SYS_open // younger processors have none of the calls so marked
    case SYS_pause:
#endif
        return ARENA_FOR_SLEEP;
    case SYS_wait4:
    case SYS_waitid:
        return ARENA_FOR_CHILD;
#ifdef SYS_open
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
        return ARENA_FOR_PIPE;
    default:
        return ARENA_FOR_OTHER;
    }
}

static bool takes_files_alone(long number) {
    return number == SYS_pread64 || number == SYS_pwrite64 || number == SYS_preadv ||
           number == SYS_pwritev || number == SYS_copy_file_range || number == SYS_fsync ||
           number == SYS_fdatasync || number == SYS_sync_file_range || number == SYS_ftruncate ||
           number == SYS_fallocate || number == SYS_lseek || number == SYS_getdents64;
}

struct call_meaning calls_explain(const struct cpu_call *call, bool with_pipes,
                                  struct arena_share *share) {
    static const struct call_meaning on_some_file = {ARENA_IN_FILE_SYSTEM, ARENA_FOR_FILE};
    long number = cpu_call_number(call, kernel_can_read);
    long result = call->is_restarted ? -1 : call->result;
    if (!CPU_KEEPS_FIRST_ARGUMENT && !call->is_restarted && takes_files_alone(number))
        return on_some_file;
    switch (number) {
    case SYS_read:
    case SYS_write:
    case SYS_pread64:
    case SYS_pwrite64:
        return on_descriptor(call->arguments[0], call->arguments[2], with_pipes, share);
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_preadv2:
    case SYS_pwritev2:
    case SYS_sendfile:
    case SYS_copy_file_range:
        return on_descriptor(call->arguments[0], result, with_pipes, share);
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_sync_file_range:
    case SYS_ftruncate:
    case SYS_fallocate:
    case SYS_lseek:
    case SYS_fstat:
    case SYS_getdents64:
        return on_descriptor(call->arguments[0], 0, with_pipes, share);
#ifdef SYS_open
    case SYS_open:
    case SYS_creat:
#endif
    case SYS_openat:
        return result < 0 ? on_some_file : on_descriptor(result, 0, with_pipes, share);
#ifdef SYS_open
    case SYS_stat:
    case SYS_lstat:
    case SYS_access:
    case SYS_mkdir:
    case SYS_rmdir:
    case SYS_unlink:
    case SYS_rename:
#else
    case SYS_faccessat:
    case SYS_mkdirat:
#endif
    case SYS_close:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_unlinkat:
    case SYS_renameat:
    case SYS_truncate:
    case SYS_msync:
    case SYS_sync:
        return on_some_file;
    default:
        return (struct call_meaning){ARENA_IN_SYSTEM, wait_in(number)};
    }
}
