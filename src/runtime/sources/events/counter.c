#include "runtime/sources/events/counter.h"

#include "runtime/core/settings.h"

#include <fcntl.h>

enum {
    RING_PAGES = 2, // the kernel's header, then the records
    // Far from the lowest free number, which the ticker's signals carry, yet in the smallest table.
    SIGNAL_DESCRIPTOR = 63,
    SCALE_BITS = 10,
};

// The words of a record, as event_request asks for them.
enum {
    WORD_COUNT = 1,
    WORD_ENABLED_NS,
    WORD_RUNNING_NS,
};

static size_t ring_size(void) {
    return RING_PAGES * (size_t)getpagesize();
}

// Takes over the descriptor, and returns its new number.
static int renumber(int descriptor, const struct ticker *ticker) {
    int least = SIGNAL_DESCRIPTOR + (ticker->perf_descriptor == SIGNAL_DESCRIPTOR);
    if (ticker->perf_descriptor > least)
        least = ticker->perf_descriptor + 1;
    if (descriptor >= least)
        return descriptor;
    int copy = (int)syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, least);
    kernel_close(descriptor);
    return copy;
}

static int connect_to(struct event_counter *counter, int descriptor, struct thread *thread) {
    *counter = (struct event_counter){.ring = kernel_map(descriptor, 0, ring_size())};
    if (!counter->ring)
        return ENOMEM;
    thread->ticker.event_descriptor = descriptor;
    struct f_owner_ex owner = {.type = F_OWNER_TID, .pid = thread->tid};
    if (syscall(SYS_fcntl, descriptor, F_SETOWN_EX, &owner) == 0 &&
        syscall(SYS_fcntl, descriptor, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
        syscall(SYS_fcntl, descriptor, F_SETFL, O_ASYNC) == 0)
        return 0;
    counter_close(counter);
    return EPERM;
}

int counter_open(struct event_counter *counter, struct event_code code, struct thread *thread) {
    struct perf_event_attr request = event_request(code, settings.rate);
    int descriptor =
        (int)syscall(SYS_perf_event_open, &request, thread->tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0)
        return errno;
    descriptor = renumber(descriptor, &thread->ticker);
    if (descriptor < 0)
        return EMFILE;
    int error = connect_to(counter, descriptor, thread);
    kernel_close(descriptor);
    return error;
}

// Records are whole words, but may wrap around the ring's end.
static const void *word_at(const struct event_counter *counter, uint64_t record, uint64_t word) {
    uint64_t page = (uint64_t)getpagesize();
    return (const char *)counter->ring + page + (record + word * sizeof(uint64_t)) % page;
}

static uint64_t take_count(struct event_counter *counter, uint64_t record, bool *multiplexed) {
    uint64_t count = *(const uint64_t *)word_at(counter, record, WORD_COUNT);
    uint64_t enabled = *(const uint64_t *)word_at(counter, record, WORD_ENABLED_NS);
    uint64_t running = *(const uint64_t *)word_at(counter, record, WORD_RUNNING_NS);
    uint64_t events = count > counter->count ? count - counter->count : 0;
    counter->count += events;
    if (!running || enabled <= running + running / 100)
        return events;
    // By the whole life's ratio, or one sample would get all of a turn that the counter sat out.
    *multiplexed = true;
    return events * ((enabled << SCALE_BITS) / running) >> SCALE_BITS;
}

struct counter_reading counter_read(struct event_counter *counter, struct event_code code) {
    struct counter_reading reading = {0};
    uint64_t head = __atomic_load_n(&counter->ring->data_head, __ATOMIC_ACQUIRE);
    bool follows_loss = false;
    for (uint64_t at = counter->ring->data_tail; at < head;) {
        const struct perf_event_header *header = word_at(counter, at, 0);
        if (header->type == PERF_RECORD_SAMPLE) {
            reading.earlier += reading.latest;
            reading.latest = 0;
            uint64_t events = take_count(counter, at, &reading.multiplexed);
            *(follows_loss ? &reading.earlier : &reading.latest) += events;
        }
        follows_loss = header->type == PERF_RECORD_LOST;
        at = header->size ? at + header->size : head;
    }
    __atomic_store_n(&counter->ring->data_tail, head, __ATOMIC_RELEASE);
    // A clock goes on in the kernel, where its overflows are dropped.
    uint64_t period = ticker_period_ns();
    if (event_counts_ns(code) && reading.latest > period + period / 2) {
        reading.earlier += reading.latest - period;
        reading.latest = period;
    }
    return reading;
}

bool counter_never_ran(const struct event_counter *counter, struct event_code code) {
    return code.type != PERF_TYPE_SOFTWARE && !counter->count && !counter->ring->time_running;
}

void counter_close(struct event_counter *counter) {
    kernel_unmap(counter->ring, ring_size());
    counter->ring = NULL;
}
