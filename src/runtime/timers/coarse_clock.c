#include "runtime/timers/coarse_clock.h"

#include "runtime/core/kernel.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/auxv.h>

enum {
    DATA_SIZE = 4096,     // at the start of a page, however large that is
    PAGES_BELOW_VDSO = 8, // the kernel's data is in one of them
    SEARCHES = 3,         // since a step of the clock spoils one
};

static const volatile struct coarse_words *_Atomic found;
static _Atomic unsigned searches;

static struct timespec coarse_time(void) {
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return time;
}

uint64_t coarse_clock_ns(void) {
    return timespec_to_ns(coarse_time());
}

static bool shows(const volatile struct coarse_words *words, struct timespec time) {
    return time.tv_nsec && words->seconds == (uint64_t)time.tv_sec &&
           words->ns == (uint64_t)time.tv_nsec;
}

// The layout of that page is no interface, so the words are known by their value alone.
static const volatile struct coarse_words *search(void) {
    int saved_errno = errno;
    uintptr_t vdso = getauxval(AT_SYSINFO_EHDR);
    errno = saved_errno;
    for (uintptr_t below = 1; vdso && below <= PAGES_BELOW_VDSO; below++) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const uint64_t *page = (const uint64_t *)(vdso - below * (uintptr_t)getpagesize());
        if (!kernel_can_read(page, sizeof *page))
            continue;
        struct timespec time = coarse_time();
        for (size_t i = 0; i + 1 < DATA_SIZE / sizeof *page; i++)
            if (shows((const struct coarse_words *)(page + i), time))
                return (const struct coarse_words *)(page + i);
    }
    return NULL;
}

const volatile struct coarse_words *coarse_clock_words(void) {
    if (!found && searches < SEARCHES) {
        searches++;
        found = search();
    }
    const volatile struct coarse_words *words = found;
    for (int try = 0; words && try < 2; try++)
        if (shows(words, coarse_time()))
            return words;
    return NULL;
}
