#include "runtime/core/kernel.h"

#include "cpu.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/io_counts.h"
#include "runtime/core/string_builder.h"
#include "runtime/unwind/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    MOST_ARGUMENTS = 6,
    LARGEST_ERROR = 4095,
    SMALLEST_PAGE = 4096
};

static long first_seccomp_mode;
static _Atomic bool program_has_filter;

// As libc's does, it passes on whatever lies where the missing arguments would be.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
long syscall(long number, ...) {
    long arguments[MOST_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    long result = cpu_system_call(number, arguments);
    io_counts_note_own(number, result);
    if (result >= 0 || result < -LARGEST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

uint64_t kernel_clock(clockid_t clock) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return timespec_to_ns(now);
}

clockid_t kernel_thread_clock(pid_t tid) {
    enum {
        PER_THREAD = 4,
        SCHEDULER_TIME = 2
    };
    return (clockid_t)(~(unsigned)tid << 3 | PER_THREAD | SCHEDULER_TIME);
}

// The kernel numbers a thread's clocks: its ticks, those of them in user code, and the exact time.
uint64_t kernel_ticks_ns(pid_t tid, bool user_only) {
    return kernel_clock((kernel_thread_clock(tid) & ~3) | user_only);
}

pid_t kernel_pid(void) {
    return (pid_t)syscall(SYS_getpid);
}

pid_t kernel_tid(void) {
    return (pid_t)syscall(SYS_gettid);
}

signal_bits kernel_mask(int how, signal_bits bits) {
    signal_bits before = 0;
    syscall(SYS_rt_sigprocmask, how, &bits, &before, sizeof bits);
    return before;
}

signal_bits signal_bits_of(const sigset_t *set) {
    signal_bits bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

// The kernel reads the set before it rejects `how`, and looks at `how` only if there is a set.
static bool mask_call_faults(uintptr_t set, uintptr_t before) {
    const long arguments[MOST_ARGUMENTS] = {-1, (long)set, (long)before, sizeof(signal_bits)};
    return cpu_system_call(SYS_rt_sigprocmask, arguments) == -EFAULT;
}

static bool read_faults(uintptr_t word) {
    if (!under_valgrind)
        return mask_call_faults(word, 0);
    int saved_errno = errno;
    bool copied = copy_checked(&(signal_bits){0}, word, sizeof(signal_bits));
    errno = saved_errno;
    return !copied;
}

// Most such pointers are to a caller's variable, which is often on the page that we are running on.
static bool is_on_this_page(uintptr_t start, size_t size) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0) / SMALLEST_PAGE;
    return start / SMALLEST_PAGE == here && (start + size - 1) / SMALLEST_PAGE == here;
}

static bool can_use(uintptr_t start, size_t size, bool writing) {
    if (is_on_this_page(start, size))
        return true;
    for (size_t at = 0, last = size - sizeof(signal_bits); start; at += SMALLEST_PAGE) {
        uintptr_t word = start + (at < last ? at : last);
        if (writing ? mask_call_faults(0, word) : read_faults(word))
            return false;
        if (at >= last || word / SMALLEST_PAGE == (start + size - 1) / SMALLEST_PAGE)
            return true;
    }
    return false;
}

bool kernel_can_read(const void *memory, size_t size) {
    return can_use((uintptr_t)memory, size, false);
}

bool kernel_can_write(void *memory, size_t size) {
    return can_use((uintptr_t)memory, size, true);
}

static void *map(size_t size, long flags, long descriptor, size_t offset) {
    long address =
        syscall(SYS_mmap, NULL, size, (long)(PROT_READ | PROT_WRITE), flags, descriptor, offset);
    if (address == -1)
        return NULL;
    // After mlockall, it would come out of what the program may lock.
    syscall(SYS_munlock, address, size);
    return (void *)address;
}

void *kernel_allocate(size_t size) {
    return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static size_t within_page(uintptr_t place) {
    return place % (size_t)getpagesize();
}

void *kernel_map(int descriptor, size_t offset, size_t size) {
    size_t before = within_page(offset);
    char *page = map(before + size, MAP_SHARED, descriptor, offset - before);
    return page ? page + before : NULL;
}

void kernel_unmap(void *memory, size_t size) {
    size_t before = within_page((uintptr_t)memory);
    syscall(SYS_munmap, (uintptr_t)memory - before, before + size);
}

void kernel_hide_from_children(void *memory, size_t size) {
    size_t before = within_page((uintptr_t)memory);
    syscall(SYS_madvise, (uintptr_t)memory - before, before + size, MADV_DONTFORK);
}

int kernel_open(const char *path, int flags) {
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOFOLLOW, 0666);
}

void kernel_close(int descriptor) {
    syscall(SYS_close, descriptor);
}

bool kernel_write(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        long written = syscall(SYS_write, descriptor, (const char *)bytes + done, size - done);
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

struct reading {
    const char *path;
    char *text;
    size_t capacity, length;
};

static void read_start(void *state) {
    struct reading *reading = state;
    int descriptor = kernel_open(reading->path, O_RDONLY);
    if (descriptor < 0)
        return;
    long length = syscall(SYS_read, descriptor, reading->text, reading->capacity - 1);
    reading->length = length > 0 ? (size_t)length : 0;
    kernel_close(descriptor);
}

size_t kernel_read_file(const char *path, char *text, size_t capacity) {
    struct reading reading = {.path = path, .text = text, .capacity = capacity};
    descriptors_use(read_start, &reading);
    text[reading.length] = '\0';
    return reading.length;
}

size_t kernel_read_of_thread(pid_t tid, const char *name, char *text, size_t capacity) {
    char buffer[64];
    struct string_builder path = string_start(buffer, sizeof buffer);
    string_add(&path, "/proc/self/task/");
    string_add_number(&path, (uint64_t)tid);
    string_add(&path, "/");
    string_add(&path, name);
    return kernel_read_file(path.text, text, capacity);
}

bool kernel_allows_file_size(size_t size) {
    struct rlimit limit;
    return syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 && size <= limit.rlim_cur;
}

static long seccomp_mode(void) {
    return syscall(SYS_prctl, PR_GET_SECCOMP, 0, 0, 0, 0);
}

void kernel_note_sandbox(void) {
    first_seccomp_mode = seccomp_mode();
}

void kernel_note_filter(void) {
    program_has_filter = true;
}

bool kernel_allows_threads(void) {
    return !program_has_filter && seccomp_mode() == first_seccomp_mode;
}
