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

// The kernel reads the signal set before it rejects the request, so the error tells which failed.
static bool page_is_readable(uintptr_t page) {
    return page && syscall(SYS_rt_sigprocmask, -1L, page, NULL, (long)KERNEL_SIGSET_SIZE) < 0 &&
           errno == EINVAL;
}

// For sandboxes that forbid process_vm_readv.
static bool probe_and_copy(uint8_t *to, uintptr_t from, size_t size) {
    for (size_t i = 0; i < size; i++) {
        uintptr_t address = from + i, offset = address % SMALLEST_PAGE;
        if ((i == 0 || offset == 0) && !page_is_readable(address - offset))
            return false;
        to[i] = *(const volatile uint8_t *)address; // not memcpy, which sanitizers intercept
    }
    return true;
}

bool copy_checked(void *to, uintptr_t from, size_t size) {
    struct iovec local = {to, size}, remote = {(void *)from, size};
    // By thread id: the process id stops working when the main thread ends.
    long copied = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &local, 1L, &remote, 1L, 0L);
    if (copied < 0 && errno != EFAULT)
        return probe_and_copy(to, from, size);
    return copied == (long)size;
}
