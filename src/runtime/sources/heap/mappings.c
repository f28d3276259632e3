#include "runtime/sources/heap/mappings.h"

#include "runtime/core/mutex.h"
#include "runtime/core/process.h"
#include "runtime/core/source.h"
#include "runtime/sources/heap/heap.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SAMPLE_BYTES = 256 << 10, // what a smaller mapping stands for, when it is chosen
    LARGEST_WHOLE = 2 << 20,  // as are the arenas of Python's objects
    PAGES_PER_PROBE = 4096,
    PROBES_PER_SURVEY = 128,
    PROBES_PER_REMOVAL = 16, // and as many more as the range is long, up to those of a survey
    PROBES_AT_END = 4096,
    ENTRIES_PER_PROBE = 1024, // passing over so many costs as much
    // The rest after a survey, by whether it found a change. A probe takes a few microseconds.
    BUSY_REST_NS_PER_PROBE = 250000,
    IDLE_REST_NS_PER_PROBE = 2000000,
};

// A look at one mapping from its settled part to its end, which may take several surveys.
struct pass {
    uintptr_t start;
    size_t offset;
    uint64_t touched;
};

static struct mutex mutex; // over all below; taken before the runtime's lock
static struct mapping_table table;
static struct pass pass;
static size_t survey_position;
static _Atomic uint16_t generation; // counts arenas
static _Atomic uint64_t survey_due_ns = UINT64_MAX;
static uint64_t survey_affordable_ns; // a new mapping brings the next one forward to this

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static size_t whole_pages(size_t size) {
    size_t page = (size_t)getpagesize();
    return (size + page - 1) & ~(page - 1);
}

static size_t probe_size(void) {
    return PAGES_PER_PROBE * (size_t)getpagesize();
}

static void set_bytes(struct heap_mapping *mapping, uint64_t bytes, uint32_t variance) {
    if (mapping->holder && (bytes != mapping->bytes || variance != mapping->variance))
        heap_change_mapped(mapping->holder, (int64_t)(bytes - mapping->bytes),
                           (int64_t)variance - mapping->variance);
    mapping->bytes = bytes;
    mapping->variance = variance;
}

// Of at most probe_size() bytes.
static uint64_t touched_bytes(uintptr_t start, size_t size) {
    static unsigned char resident[PAGES_PER_PROBE];
    if (syscall(SYS_mincore, start, size, resident) != 0)
        return 0;
    size_t page = (size_t)getpagesize(), pages = size / page;
    uint16_t count = 0;
    memset(resident + pages, 0, PAGES_PER_PROBE - pages);
    for (size_t i = 0; i < PAGES_PER_PROBE; i++) // a fixed length, so that it is vectorised
        count += resident[i] & 1;
    return count * page;
}

static struct pass begin_pass(const struct heap_mapping *mapping) {
    return (struct pass){mapping->start, mapping->settled, mapping->settled};
}

// Spends probes, and returns whether they reached the end.
static bool continue_pass(struct heap_mapping *mapping, struct pass *look, size_t *probes) {
    for (; look->offset < mapping->size && *probes; --*probes) {
        size_t size = least(mapping->size - look->offset, probe_size());
        look->touched += touched_bytes(mapping->start + look->offset, size);
        look->offset += size;
        if (look->touched == look->offset)
            mapping->settled = look->offset;
    }
    bool done = look->offset == mapping->size;
    if (done || look->touched > mapping->bytes)
        set_bytes(mapping, look->touched, 0);
    return done;
}

// Goes on where the last ran out of probes. Returns whether it found a change.
static bool survey(size_t *probes) {
    bool changed = false;
    for (; survey_position < table.count; survey_position++) {
        struct heap_mapping *mapping = &table.entries[survey_position];
        if (!mapping->counts_touched || mapping->settled == mapping->size)
            continue;
        if (pass.start != mapping->start)
            pass = begin_pass(mapping);
        uint64_t before = mapping->bytes;
        bool done = continue_pass(mapping, &pass, probes);
        changed |= mapping->bytes != before;
        if (!done)
            return changed;
        pass.start = 0;
    }
    survey_position = 0;
    return changed;
}

// Touched bytes are taken to be the lowest, until the next survey finds out.
static struct heap_mapping part_of(const struct heap_mapping *whole, uintptr_t start,
                                   uintptr_t end) {
    struct heap_mapping part = *whole;
    size_t offset = start - whole->start;
    part.start = start;
    part.size = end - start;
    if (part.size == whole->size)
        return part;
    if (whole->counts_touched) {
        part.settled = least(whole->settled - least(whole->settled, offset), part.size);
        part.bytes = least(whole->bytes - least(whole->bytes, offset), part.size);
    } else {
        part.bytes = whole->bytes * part.size / whole->size;
        part.variance = (uint32_t)((uint64_t)whole->variance * part.size / whole->size);
    }
    return part;
}

// The holder has the mapping's bytes already, and loses them if there is no room.
static void keep(struct heap_mapping mapping) {
    if (!mapping.size)
        return;
    // Those that count for nothing must leave room for the others.
    bool wanted = mapping.holder || table.count < MAX_MAPPINGS / 2;
    if (!wanted || !mapping_table_insert(&table, &mapping))
        set_bytes(&mapping, 0, 0);
    else if (mapping.counts_touched)
        survey_due_ns = survey_affordable_ns;
}

static struct heap_mapping cut_one(size_t position, uintptr_t start, uintptr_t end) {
    struct heap_mapping whole = table.entries[position];
    uintptr_t whole_end = whole.start + whole.size;
    start = start > whole.start ? start : whole.start;
    end = least(end, whole_end);
    if (whole.counts_touched) { // it may have come and gone between two surveys
        struct pass last = begin_pass(&whole);
        size_t probes = least(PROBES_PER_REMOVAL + (end - start) / probe_size(), PROBES_PER_SURVEY);
        continue_pass(&whole, &last, &probes);
    }
    if (pass.start == whole.start)
        pass.start = 0;
    struct heap_mapping gone = part_of(&whole, start, end);
    struct heap_mapping head = part_of(&whole, whole.start, start),
                        tail = part_of(&whole, end, whole_end);
    mapping_table_remove(&table, position);
    set_bytes(&whole, head.bytes + tail.bytes, head.variance + tail.variance);
    keep(head);
    keep(tail);
    return gone;
}

static struct heap_mapping cut(uintptr_t start, uintptr_t end) {
    for (struct heap_mapping gone = {0};;) {
        size_t position = mapping_table_below(&table, end);
        if (position == table.count ||
            table.entries[position].start + table.entries[position].size <= start)
            return gone;
        gone = cut_one(position, start, end);
    }
}

struct entry {
    signal_bits mask;
    int saved_errno;
};

static struct entry enter(void) {
    struct entry entry = {kernel_mask(SIG_BLOCK, ~(signal_bits)0), errno};
    mutex_acquire(&mutex);
    return entry;
}

static void leave(struct entry entry) {
    mutex_release(&mutex);
    errno = entry.saved_errno;
    kernel_mask(SIG_SETMASK, entry.mask);
}

static bool is_counting(void) {
    return heap_is_on() && process_is_recorded();
}

static void add(struct heap_mapping mapping) {
    struct entry entry = enter();
    if (mapping.generation == generation) { // else a signal handler has forked meanwhile
        cut(mapping.start, mapping.start + mapping.size); // what was unmapped behind our back
        struct heap_mapping given = mapping;
        given.bytes = given.variance = 0;
        set_bytes(&given, mapping.bytes, mapping.variance);
        keep(given);
    }
    leave(entry);
}

// Steps of the golden ratio fall evenly, and keep time with no loop of the program.
static bool is_chosen(size_t size) {
    static _Atomic uint32_t turn = 1U << 31;
    return (uint64_t)atomic_fetch_add(&turn, 0x9e3779b9) * SAMPLE_BYTES >> 32 < size;
}

// An allocator fills a small mapping with the blocks of many callers, so it is but a sample of
// them.
static void add_whole(const void *start, size_t size) {
    struct heap_mapping mapping = {
        .start = (uintptr_t)start, .size = size, .generation = generation};
    mapping.holder = is_chosen(size) ? heap_mapping_holder() : NULL;
    if (mapping.holder) {
        mapping.bytes = size > SAMPLE_BYTES ? size : SAMPLE_BYTES;
        mapping.variance = (uint32_t)((mapping.bytes >> 10) * (mapping.bytes >> 10));
    }
    add(mapping);
}

static void add_touched(const void *start, size_t size, uint64_t touched, size_t settled) {
    struct heap_mapping mapping = {
        .start = (uintptr_t)start, .size = size, .generation = generation};
    mapping.holder = heap_mapping_holder();
    if (mapping.holder) {
        mapping.counts_touched = true;
        mapping.bytes = least(touched, size);
        mapping.settled = least(settled, size);
    }
    add(mapping);
}

void mappings_add(const void *start, size_t size, int protection, int flags, const void *caller) {
    // Whoever reserves address space hands it out to others later, and is not its holder.
    bool reserves = !(protection & PROT_WRITE) || (flags & MAP_NORESERVE);
    if (!(flags & MAP_ANONYMOUS) || reserves || !is_counting() || heap_is_allocator_code(caller))
        return;
    size = whole_pages(size);
    size_t filled = flags & MAP_POPULATE ? size : 0;
    if (size <= LARGEST_WHOLE && !(flags & (MAP_STACK | MAP_GROWSDOWN)))
        add_whole(start, size);
    else
        add_touched(start, size, filled, 0);
}

struct heap_mapping mappings_remove(const void *start, size_t size) {
    uintptr_t first = (uintptr_t)start, end = first + whole_pages(size);
    bool valid = first == whole_pages(first) && first < end;
    if (!valid || !is_counting())
        return (struct heap_mapping){0};
    struct entry entry = enter();
    struct heap_mapping gone = cut(first, end);
    leave(entry);
    return gone;
}

void mappings_add_moved(const struct heap_mapping *removed, const void *start, size_t size) {
    if (!removed->size || !is_counting())
        return;
    size = whole_pages(size);
    if (removed->counts_touched)
        add_touched(start, size, removed->bytes, removed->settled);
    else if (size > LARGEST_WHOLE)
        add_touched(start, size, removed->size, 0);
    else
        add_whole(start, size);
}

void mappings_restore(const struct heap_mapping *removed) {
    if (removed->size && is_counting())
        add(*removed);
}

void mappings_survey(void) {
    uint64_t due = survey_due_ns;
    if (due == UINT64_MAX || !heap_is_on() || monotonic_ns() < due || !mutex_try_acquire(&mutex))
        return;
    int saved_errno = errno;
    size_t left = PROBES_PER_SURVEY;
    uint64_t rest_ns = survey(&left) ? BUSY_REST_NS_PER_PROBE : IDLE_REST_NS_PER_PROBE;
    size_t cost = 1 + PROBES_PER_SURVEY - left + table.count / ENTRIES_PER_PROBE;
    uint64_t now = monotonic_ns();
    survey_due_ns = now + cost * rest_ns;
    survey_affordable_ns = now + cost * BUSY_REST_NS_PER_PROBE;
    errno = saved_errno;
    mutex_release(&mutex);
}

// A forked child abandons its parent's table, which another thread may have been changing.
static void mappings_start(void) {
    generation++;
    mutex = (struct mutex){0};
    table = (struct mapping_table){0};
    pass.start = survey_position = 0;
    survey_due_ns = UINT64_MAX;
}

static void mappings_close(void) {
    if (survey_due_ns == UINT64_MAX || !heap_is_on())
        return;
    struct entry entry = enter();
    pass.start = survey_position = 0;
    survey(&(size_t){PROBES_AT_END});
    leave(entry);
}

const struct source_life mappings_life = {.start = mappings_start, .close = mappings_close};
