// Reads this process's memory through the kernel. The watcher has its own, for another process.
#include "runtime/unwind/reader.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    SMALLEST_PAGE = 4096,
    KERNEL_SIGSET_SIZE = 8,
};

bool under_valgrind;

// The kernel reads the signal set before it rejects the request, so the error tells which failed.
static bool page_is_readable(uintptr_t page) {
    return page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, (long)KERNEL_SIGSET_SIZE) < 0 &&
           errno == EINVAL;
}

bool copy_probed(void *to, uintptr_t from, size_t size) {
    if (from + size < from)
        return false;
    for (uintptr_t page = from - from % SMALLEST_PAGE; size && page < from + size;
         page += SMALLEST_PAGE)
        if (!page_is_readable(page))
            return false;
    copy_in_place(to, from, size);
    return true;
}

bool copy_checked(void *to, uintptr_t from, size_t size) {
    struct iovec local = {to, size}, remote = {(void *)from, size};
    // By thread id: the process id stops working when the main thread ends.
    long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
    if (copied < 0 && errno != EFAULT) // a sandbox forbids it
        return copy_probed(to, from, size);
    return copied == (long)size;
}
