// System calls made directly. Unlike libc's, they are no cancellation points, and neither the
// program nor a sanitizer can have replaced them. All are signal safe, and may change errno.
#ifndef NESTPROF_RUNTIME_CORE_KERNEL_H
#define NESTPROF_RUNTIME_CORE_KERNEL_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Where this header is included, `syscall` is ours and not libc's, and so is the time in it.
// NOLINTNEXTLINE(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
long syscall(long number, ...) __asm__("kernel_call");

#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

// A signal mask as the kernel holds it: signal N is bit N - 1.
typedef uint64_t signal_bits;

#define SIGNAL_BIT(number) ((signal_bits)1 << ((number)-1))
#define LIBC_SIGNALS (SIGNAL_BIT(32) | SIGNAL_BIT(33)) // for cancellation and changes of identity

static inline uint64_t timespec_to_ns(struct timespec time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline struct timespec ns_to_timespec(uint64_t ns) {
    return (struct timespec){.tv_sec = (time_t)(ns / SECOND), .tv_nsec = (long)(ns % SECOND)};
}

// The exception: through libc and the vDSO, for paths that every sample takes.
static inline uint64_t monotonic_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return timespec_to_ns(time);
}

// 0 when the clock cannot be read.
uint64_t kernel_clock(clockid_t clock);
clockid_t kernel_thread_clock(pid_t tid);
// A thread's CPU time as the kernel's ticks count it, in nanoseconds. 0 names the calling thread.
uint64_t kernel_ticks_ns(pid_t tid, bool user_only);
pid_t kernel_pid(void);
pid_t kernel_tid(void);

// `how` is as for sigprocmask. Returns the mask before.
signal_bits kernel_mask(int how, signal_bits bits);
signal_bits signal_bits_of(const sigset_t *set);

// For a pointer that libc would hand to the kernel unread, and so get EFAULT for. Both keep errno.
// The size is at least 8. The second overwrites some of the bytes, and takes at most a page.
bool kernel_can_read(const void *memory, size_t size);
bool kernel_can_write(void *memory, size_t size);

// Zeroed private memory, or with a descriptor a shared view of its file. NULL on failure.
// A view may begin anywhere in a page, since pages are of 4 to 64 KiB.
void *kernel_allocate(size_t size);
void *kernel_map(int descriptor, size_t offset, size_t size);
void kernel_unmap(void *memory, size_t size);
void kernel_hide_from_children(void *memory, size_t size);

// Never follows a final link, and closes on exec. Negative on failure. Once the program may have
// threads, call it through descriptors_use.
int kernel_open(const char *path, int flags);
void kernel_close(int descriptor);
bool kernel_write(int descriptor, const void *bytes, size_t size);
// Reads the start of a file and terminates it. Returns its length, 0 on failure.
size_t kernel_read_file(const char *path, char *text, size_t capacity);
// The same for a file in the folder that /proc has for one of our threads.
size_t kernel_read_of_thread(pid_t tid, const char *name, char *text, size_t capacity);
// Whether a file may have this size. Passing the limit would kill the program with SIGXFSZ.
bool kernel_allows_file_size(size_t size);

// A seccomp filter that the program sets may kill it for a thread that it did not plan on. One that
// is there at the start, when the note is made, is a container's and allows threads.
void kernel_note_sandbox(void);
void kernel_note_filter(void); // the program is about to set one
bool kernel_allows_threads(void);

#endif
