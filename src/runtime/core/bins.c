#include "runtime/core/bins.h"

#include "runtime/core/bin_stacks.h"

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static unsigned shift_of(const struct bins *bins) {
    return TIMELINE_FIRST_SHIFT + bins->doublings;
}

static uint64_t index_at(const struct bins *bins, uint64_t ns) {
    return (ns >> shift_of(bins)) - (bins->start_ns >> shift_of(bins));
}

static void *place_of(const struct bins *bins, unsigned index) {
    struct arena_timeline_page *page =
        bins->home->at(bins->file, bins->pages[index / TIMELINE_PAGE_BINS]);
    return page->bins + index % TIMELINE_PAGE_BINS * timeline_bin_size(bins->stacks);
}

// False, with an empty bin, if it was not written at the present width.
static bool load(const struct bins *bins, unsigned index, struct timeline_bin *bin) {
    struct timeline_bin empty = {.shift = (uint8_t)shift_of(bins), .index = (uint8_t)index};
    *bin = empty;
    if (index >= bins->page_count * TIMELINE_PAGE_BINS)
        return false;
    const struct timeline_bin *stored = place_of(bins, index);
    if (stored->shift != empty.shift)
        return false;
    memcpy(bin, stored, timeline_bin_size(bins->stacks));
    return true;
}

static void copy_to(const struct bins *bins, void *place, const struct timeline_bin *bin) {
    memcpy(place, bin, timeline_bin_size(bins->stacks));
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (bins->home->changed)
        bins->home->changed(bins->file, place, timeline_bin_size(bins->stacks));
}

static bool make_room(struct bins *bins, unsigned index) {
    if (!bins->head) {
        struct arena_timeline head = {.stacks = bins->stacks, .start_ns = bins->start_ns};
        bins->head =
            bins->home->append(bins->file, ARENA_TIMELINE, &head, sizeof head, sizeof head);
    }
    while (bins->head && bins->page_count <= index / TIMELINE_PAGE_BINS) {
        struct arena_timeline_page page = {0};
        arena_ref ref = bins->home->append(bins->file, ARENA_TIMELINE_PAGE, &page, sizeof page,
                                           timeline_page_size(bins->stacks));
        if (!ref)
            return false;
        bins->pages[bins->page_count++] = ref;
    }
    return bins->head;
}

static void store(struct bins *bins, struct timeline_bin *bin) {
    if (!make_room(bins, bin->index))
        return;
    bin->check = timeline_check(bin, bins->stacks);
    struct arena_timeline *head = bins->home->at(bins->file, bins->head);
    copy_to(bins, &head->spare, bin);
    copy_to(bins, place_of(bins, bin->index), bin);
}

static void absorb(struct bins *bins, struct timeline_bin *wide, const struct timeline_bin *half) {
    wide->samples = (uint16_t)least((uint64_t)wide->samples + half->samples, UINT16_MAX);
    wide->paused = (uint16_t)least(wide->paused + (half->paused + 1U) / 2, UINT16_MAX);
    wide->heap_kib = (uint32_t)most(wide->heap_kib, half->heap_kib);
    wide->resident_kib = (uint32_t)most(wide->resident_kib, half->resident_kib);
    for (size_t i = 0; i < bins->stacks; i++) {
        struct timeline_stack stack = half->stacks[i];
        stack.amount = (uint32_t)bin_stacks_round(bins, stack.amount, 1);
        bin_stacks_add(bins, wide, stack);
    }
}

// A wide bin takes the place of one that is already a part of it, or of an earlier wide one.
static void double_width(struct bins *bins) {
    unsigned missing = bins->start_ns >> shift_of(bins) & 1; // halves, ahead of the first bin
    for (unsigned index = 0; index <= TIMELINE_BINS / 2; index++) {
        struct timeline_bin half;
        struct timeline_bin wide = {.shift = (uint8_t)(shift_of(bins) + 1),
                                    .index = (uint8_t)index};
        bool used = false;
        for (unsigned i = 2 * index; i < 2 * index + 2; i++) {
            if (i >= missing && load(bins, i - missing, &half)) {
                absorb(bins, &wide, &half);
                used = true;
            }
        }
        if (used)
            store(bins, &wide);
    }
    bins->doublings++;
}

// Cuts the stretch to the axis, and widens that to hold it. False if nothing is left.
static bool reach(struct bins *bins, struct bins_stretch *stretch) {
    stretch->from_ns = most(stretch->from_ns, bins->start_ns);
    if (stretch->until_ns <= stretch->from_ns)
        return false;
    while (index_at(bins, stretch->until_ns - 1) >= TIMELINE_BINS)
        double_width(bins);
    return true;
}

// Loads the first bin of the stretch, and takes that part off. Returns its length.
static uint64_t take_first(const struct bins *bins, struct bins_stretch *stretch,
                           struct timeline_bin *bin) {
    uint64_t from = stretch->from_ns;
    load(bins, (unsigned)index_at(bins, from), bin);
    stretch->from_ns = least((from | (bins_width_ns(bins) - 1)) + 1, stretch->until_ns);
    return stretch->from_ns - from;
}

static uint32_t amount_of(struct bins *bins, uint64_t ns) {
    return (uint32_t)least(bin_stacks_round(bins, ns, shift_of(bins) - TIMELINE_AMOUNT_BITS),
                           UINT32_MAX);
}

// About ns * part / whole, without overflow.
static uint64_t portion(uint64_t ns, uint64_t part, uint64_t whole) {
    for (; whole >> 32; whole >>= 1)
        part >>= 1;
    return ns / whole * part + ns % whole * part / whole;
}

void bins_add(struct bins *bins, struct bins_stretch stretch, uint32_t place, uint64_t ns,
              unsigned samples) {
    if (!reach(bins, &stretch))
        return;
    while (stretch.from_ns < stretch.until_ns) {
        struct timeline_bin bin;
        uint64_t left = stretch.until_ns - stretch.from_ns;
        uint64_t here = portion(ns, take_first(bins, &stretch, &bin), left);
        ns -= here;
        bin_stacks_add(bins, &bin, (struct timeline_stack){place, amount_of(bins, here)});
        if (stretch.from_ns == stretch.until_ns)
            bin.samples = (uint16_t)least((uint64_t)bin.samples + samples, UINT16_MAX);
        store(bins, &bin);
    }
}

void bins_add_pause(struct bins *bins, struct bins_stretch stretch) {
    if (!reach(bins, &stretch))
        return;
    while (stretch.from_ns < stretch.until_ns) {
        struct timeline_bin bin;
        uint64_t amount = amount_of(bins, take_first(bins, &stretch, &bin));
        bin.paused = (uint16_t)least(bin.paused + amount, UINT16_MAX);
        store(bins, &bin);
    }
}

static uint32_t higher(uint32_t kib, uint64_t bytes) {
    return bytes == BINS_NOT_SEEN ? kib : (uint32_t)most(kib, least(bytes / 1024 + 1, UINT32_MAX));
}

void bins_note_memory(struct bins *bins, uint64_t now_ns, uint64_t heap_bytes,
                      uint64_t resident_bytes) {
    struct bins_stretch moment = {now_ns - 1, now_ns};
    struct timeline_bin bin;
    if (!reach(bins, &moment))
        return;
    take_first(bins, &moment, &bin);
    uint32_t heap = higher(bin.heap_kib, heap_bytes);
    uint32_t resident = higher(bin.resident_kib, resident_bytes);
    if (heap == bin.heap_kib && resident == bin.resident_kib)
        return;
    bin.heap_kib = heap;
    bin.resident_kib = resident;
    store(bins, &bin);
}
