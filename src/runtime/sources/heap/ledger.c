#include "runtime/sources/heap/ledger.h"

#include "runtime/core/arena.h"
#include "runtime/core/kernel.h"

static struct arena_heap *record;
_Atomic uint64_t ledger_live, ledger_peak;

bool ledger_open(enum heap_standing standing, uint16_t flags) {
    if (!record && (record = arena_reserve(ARENA_HEAP, sizeof *record))) {
        record->standing = (uint16_t)standing;
        record->flags = flags;
        arena_publish(&record->record);
    }
    return record;
}

void ledger_forget(void) {
    record = NULL;
    ledger_live = ledger_peak = 0;
}

void ledger_flag(enum heap_flag flag) {
    LIVE_SET(record->flags, (uint16_t)(record->flags | flag));
}

void ledger_note_weight(uint64_t weight) {
    if (weight > record->interval)
        LIVE_SET(record->interval, weight);
}

void ledger_allocate(struct arena_tally *holder, uint64_t bytes, uint64_t variance) {
    LIVE_ADD(holder->values[HEAP_ALLOCATED], bytes);
    LIVE_ADD(holder->values[HEAP_ALLOCATED_VARIANCE], variance);
    LIVE_ADD(holder->samples, 1);
}

static uint64_t changed(uint64_t value, int64_t change) {
    return change < 0 && (uint64_t)-change > value ? 0 : value + (uint64_t)change;
}

void ledger_change(struct arena_tally *holder, int64_t bytes, int64_t variance) {
    uint64_t *values = holder->values;
    if (values[HEAP_EPOCH] != record->epoch) {
        LIVE_SET(values[HEAP_AT_PEAK], values[HEAP_LIVE]);
        LIVE_SET(values[HEAP_AT_PEAK_VARIANCE], values[HEAP_LIVE_VARIANCE]);
        LIVE_SET(values[HEAP_EPOCH], record->epoch);
    }
    uint64_t before = values[HEAP_LIVE];
    LIVE_SET(values[HEAP_LIVE], changed(before, bytes));
    LIVE_SET(values[HEAP_LIVE_VARIANCE], changed(values[HEAP_LIVE_VARIANCE], variance));
    LIVE_ADD(record->live, values[HEAP_LIVE] - before);
    ledger_live = record->live;
}

static void note_own_high(uint64_t *values, uint64_t now_ns) {
    if (!values[HEAP_HIGHS]) {
        LIVE_SET(values[HEAP_FIRST_HIGH_NS], now_ns);
        LIVE_SET(values[HEAP_LAST_HIGH_NS], now_ns);
    } else if (now_ns > values[HEAP_LAST_HIGH_NS]) {
        uint64_t ms = now_ns / MILLISECOND - values[HEAP_LAST_HIGH_NS] / MILLISECOND;
        LIVE_SET(values[HEAP_LAST_HIGH_NS], now_ns);
        LIVE_ADD(values[HEAP_HIGH_AREA], values[HEAP_HIGH] / 1024 * ms);
    }
    LIVE_SET(values[HEAP_HIGH], values[HEAP_LIVE]);
    LIVE_ADD(values[HEAP_HIGHS], 1);
}

void ledger_note_highs(struct arena_tally *holder, uint64_t now_ns) {
    if (holder->values[HEAP_LIVE] > holder->values[HEAP_HIGH])
        note_own_high(holder->values, now_ns);
    if (record->live > record->peak) {
        LIVE_ADD(record->epoch, 1);
        LIVE_SET(record->peak_ns, now_ns);
        LIVE_SET(record->peak, record->live);
        ledger_peak = record->peak;
    }
}
