#include "symbols/ranges.h"

enum {
    DIGIT_BITS = 9,
    DIGITS = 1 << DIGIT_BITS
};

void ranges_add(struct ranges *ranges, uint64_t start, uint64_t end, size_t value) {
    if (start < end)
        VECTOR_PUSH(ranges->all, (struct range){.start = start, .end = end, .value = value});
}

static void sort_by_digit(const struct range *from, struct range *to, size_t count,
                          unsigned shift) {
    size_t places[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        places[(from[i].start >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[places[(from[i].start >> shift) % DIGITS]++] = from[i];
}

// A radix sort, because sorting symbols would otherwise be most of the cost of a large library.
void ranges_sort(struct ranges *ranges) {
    size_t count = ranges->all.count;
    if (!count)
        return;
    struct range *sorted = ranges->all.items, *spare = reallocate(NULL, count, sizeof *spare);
    uint64_t varying = 0, reach = 0;
    for (size_t i = 0; i < count; i++)
        varying |= sorted[i].start ^ sorted[0].start;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        struct range *from = sorted;
        sort_by_digit(from, spare, count, shift);
        sorted = spare;
        spare = from;
    }
    free(spare);
    for (size_t i = 0; i < count; i++)
        sorted[i].reach = reach = sorted[i].end > reach ? sorted[i].end : reach;
    ranges->all.items = sorted;
    ranges->all.capacity = count;
}

void ranges_free(struct ranges *ranges) {
    VECTOR_FREE(ranges->all);
}

const struct range *ranges_before(const struct ranges *ranges, uint64_t address) {
    size_t low = 0, high = ranges->all.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges->all.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &ranges->all.items[low - 1] : NULL;
}

const struct range *ranges_next(const struct ranges *ranges, const struct range *found,
                                uint64_t address) {
    while (found > ranges->all.items && (--found)->reach > address)
        if (found->end > address)
            return found;
    return NULL;
}

const struct range *ranges_find(const struct ranges *ranges, uint64_t address) {
    const struct range *last = ranges_before(ranges, address);
    return !last || last->end > address ? last : ranges_next(ranges, last, address);
}
