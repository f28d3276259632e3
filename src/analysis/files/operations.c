#include "analysis/files/operations.h"

#include "base/text.h"
#include "names/activity.h"

#include <string.h>

#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *operation_name(enum operation operation) {
    static const char *const names[OPERATION_COUNT] = {[OPERATION_READ] = "read",
                                                       [OPERATION_WRITE] = "write",
                                                       [OPERATION_SYNC] = "sync",
                                                       [OPERATION_METADATA] = "metadata"};
    return names[operation];
}

static const char *const *const libc_calls[OPERATION_COUNT] = {
    [OPERATION_READ] = ANY("read", "pread", "readv", "preadv", "IO_file_read"),
    [OPERATION_WRITE] = ANY("write", "pwrite", "writev", "pwritev", "IO_file_write", "sendfile",
                            "copy_file_range", "splice", "fallocate", "posix_fallocate"),
    [OPERATION_SYNC] = ANY("fsync", "fdatasync", "msync", "sync", "syncfs", "sync_file_range"),
    [OPERATION_METADATA] = ANY(
        "open", "openat", "creat", "close", "stat", "lstat", "fstat", "fstatat", "statx", "xstat",
        "lxstat", "fxstat", "fxstatat", "statfs", "access", "faccessat", "unlink", "unlinkat",
        "rename", "renameat", "mkdir", "mkdirat", "rmdir", "getdents", "readlink", "readlinkat",
        "link", "linkat", "symlink", "symlinkat", "chmod", "fchmod", "fchmodat", "chown", "fchown",
        "fchownat", "futimens", "utimensat", "truncate", "ftruncate", "lseek", "llseek")};

// glibc has variants such as pread64, preadv64v2 and __open64_nocancel.
static bool is_variant(const char *name, const char *call) {
    if (!text_starts_with(name, call))
        return false;
    const char *rest = name + strlen(call);
    return !*rest || strchr("@62", *rest) || text_starts_with(rest, "_nocancel") ||
           text_starts_with(rest, "_time64");
}

enum operation operation_of_libc(const char *name) {
    name = libc_routine(name);
    for (enum operation operation = OPERATION_READ; operation < OPERATION_COUNT; operation++)
        for (const char *const *call = libc_calls[operation]; *call; call++)
            if (is_variant(name, *call))
                return operation;
    return OPERATION_UNKNOWN;
}

struct mpi_operation operation_of_mpi(const char *name) {
    bool reads = strcasestr(name, "read");
    if (!reads && !strcasestr(name, "write"))
        return (struct mpi_operation){.operation = strcasestr(name, "sync") ? OPERATION_SYNC
                                                                            : OPERATION_METADATA};
    return (struct mpi_operation){.operation = reads ? OPERATION_READ : OPERATION_WRITE,
                                  .collective =
                                      strcasestr(name, "_all") || strcasestr(name, "_ordered"),
                                  .transfers = !strcasestr(name, "_end")};
}
