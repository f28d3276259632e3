#include "runtime/sources/heap/heap.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/real.h"
#include "runtime/core/settings.h"
#include "runtime/core/thread.h"
#include "runtime/python/discovery.h"
#include "runtime/sources/heap/allocator.h"
#include "runtime/sources/heap/calls.h"
#include "runtime/sources/heap/holder.h"
#include "runtime/sources/heap/ledger.h"
#include "runtime/sources/heap/side_doors.h"

enum {
    BYTES_BEFORE_ASKING_AGAIN = 16 << 10
};

static _Atomic enum {
    NOT_YET,
    ON,
    OFF
} state;

static struct allocator_survey survey;
static uint16_t flags;
static _Thread_local uintptr_t deferring; // the thread's latest block with a deferred weight
static _Thread_local bool has_forked;     // since heap_forget, as a signal handler may

bool heap_is_on(void) {
    return state == ON;
}

bool heap_is_allocator_code(const void *address) {
    return (uintptr_t)address >= survey.start && (uintptr_t)address < survey.end;
}

// Python frees every object on its way out, which would leave nothing held at the end.
static bool may_record(void) {
    return state == ON && process_is_recorded() && !python_script_has_ended();
}

static int64_t variance_of(uint64_t weight, uint64_t size) {
    return weight > size ? (int64_t)((weight / 1024) * ((weight - size) / 1024)) : 0;
}

// Changes what a block adds to its holder. This and the next five need the lock.
static void reweigh(const struct block *block, uint64_t from, uint64_t to) {
    uint64_t size = block->pick.size;
    ledger_change(block->holder, (int64_t)(to - from),
                  variance_of(to, size) - variance_of(from, size));
    if (to && to != size)
        ledger_note_weight(to);
}

static uint64_t held_weight(const struct block *block) {
    return block->pick.weight - block->pick.deferred;
}

static void set_weight(const struct block *block, uint64_t weight) {
    reweigh(block, held_weight(block), weight);
}

static void release(struct block *block) {
    set_weight(block, 0);
    picker_note_freed(&block->pick);
    blocks_remove(block);
}

static void hold(const struct block *block, uint64_t now_ns) {
    struct block *stale = blocks_find(block->address); // freed where we could not see
    if (stale)
        release(stale);
    if (blocks_are_full()) {
        ledger_flag(HEAP_THINNED);
        blocks_thin(set_weight);
    }
    blocks_add(block);
    picker_note_held(&block->pick);
    reweigh(block, 0, held_weight(block));
    ledger_note_highs(block->holder, now_ns);
}

static void end_deferral(uint64_t now_ns) {
    struct block *block = blocks_find(deferring);
    deferring = 0;
    if (!block || !block->pick.deferred)
        return;
    set_weight(block, block->pick.weight);
    block->pick.deferred = 0;
    picker_note_aged(&block->pick);
    ledger_note_highs(block->holder, now_ns);
}

// Within a turn. Without room for the figures, the heap goes unrecorded from here on.
static struct arena_tally *find_holder(void) {
    lock_acquire();
    bool has_table = blocks_prepare();
    bool is_ready = ledger_open(has_table ? HEAP_RECORDED : HEAP_NO_MEMORY, flags) && has_table;
    lock_release();
    if (!is_ready)
        state = OFF;
    return is_ready ? holder_of_caller() : NULL;
}

bool heap_picks(size_t size, const void *caller, struct pick *pick) {
    if (state == ON)
        return picker_picks(size, caller, ledger_live, ledger_peak, pick);
    picker_countdown = state == OFF ? UINT64_MAX : BYTES_BEFORE_ASKING_AGAIN;
    return false;
}

void heap_note(const void *block, const struct pick *pick) {
    struct source_turn turn = {0};
    if (!block || !may_record() || !source_begin(&heap_source, &turn))
        return;
    struct arena_tally *holder = find_holder();
    if (holder) {
        lock_acquire();
        if (pick->deferred) {
            end_deferral(turn.wall_ns);
            deferring = (uintptr_t)block;
        }
        ledger_allocate(holder, pick->weight, (uint64_t)variance_of(pick->weight, pick->size));
        hold(&(struct block){(uintptr_t)block, holder, *pick}, turn.wall_ns);
        lock_release();
    }
    picker_charge(turn.cpu_ns, source_turn_ns(&turn));
    source_end(&heap_source, &turn, 0);
}

void heap_forget(const void *block, struct block *taken) {
    if (taken)
        taken->address = 0;
    if (!blocks_probably_hold((uintptr_t)block) || !may_record())
        return;
    signal_bits mask = lock_enter();
    struct block *known = blocks_find((uintptr_t)block);
    if (known && taken)
        *taken = *known;
    if (known)
        release(known);
    has_forked = false;
    lock_leave(mask);
}

void heap_restore(const struct block *taken) {
    if (!taken->address || !may_record())
        return;
    signal_bits mask = lock_enter();
    if (!has_forked)
        hold(taken, kernel_clock(CLOCK_MONOTONIC));
    lock_leave(mask);
}

struct arena_tally *heap_mapping_holder(void) {
    struct source_turn turn = {0};
    if (!may_record() || !source_begin(&heap_source, &turn))
        return NULL;
    struct arena_tally *holder = find_holder();
    if (holder && holder->walk != ARENA_WALK_NO_ROOM)
        LIVE_SET(holder->values[HEAP_MAPPED], 1);
    source_end(&heap_source, &turn, 0);
    return holder;
}

void heap_change_mapped(struct arena_tally *holder, int64_t bytes, int64_t variance) {
    if (!may_record())
        return;
    signal_bits mask = lock_enter();
    ledger_change(holder, bytes, variance);
    if (bytes > 0) {
        ledger_allocate(holder, (uint64_t)bytes, variance > 0 ? (uint64_t)variance : 0);
        ledger_note_highs(holder, kernel_clock(CLOCK_MONOTONIC));
    }
    lock_leave(mask);
}

static void decide(void) {
    if (this_process.attached || !real_is_interposed) {
        survey.standing = this_process.attached ? HEAP_ATTACHED : HEAP_TURNED_OFF;
        return;
    }
    survey = allocator_survey();
    if (survey.standing == HEAP_RECORDED && (!settings.sample || settings.no_heap))
        survey.standing = HEAP_TURNED_OFF;
    if (survey.standing != HEAP_RECORDED)
        return;
    enum side_doors doors = survey.library ? side_doors_watch(survey.library) : SIDE_DOORS_WATCHED;
    if (doors == SIDE_DOORS_HIDE_FREES)
        survey.standing = HEAP_OWN_ALLOCATOR;
    else if (doors == SIDE_DOORS_HIDE_NEW || survey.has_foreign_new)
        flags = HEAP_UNSEEN_NEW;
    allocator_show_wrappers();
}

static void start(void) {
    if (state == NOT_YET || this_process.attached)
        decide();
    blocks_clear();
    ledger_forget();
    picker_start();
    has_forked = true;
    state = survey.standing == HEAP_RECORDED ? ON : OFF;
}

// A record would cost a short command its place in the pool, so the user's own choice waits.
static void explain_absence(void) {
    lock_acquire();
    if (survey.standing != HEAP_TURNED_OFF || !arena_is_in_slot())
        ledger_open(survey.standing, 0);
    lock_release();
}

static void begin_thread(struct thread *thread, uint64_t entered_ns) {
    (void)entered_ns;
    if (thread->order == 0 && survey.standing != HEAP_RECORDED && settings.sample)
        explain_absence();
}

static void end_thread(struct thread *thread) {
    (void)thread;
    if (state != ON || !deferring)
        return;
    lock_acquire();
    end_deferral(kernel_clock(CLOCK_MONOTONIC));
    lock_release();
}

static void close_heap(void) {
    end_thread(this_thread);
    if (survey.standing == HEAP_TURNED_OFF)
        explain_absence();
}

static void stop(void) {
    state = OFF;
}

const struct source_life heap_life = {.start = start,
                                      .begin_thread = begin_thread,
                                      .end_thread = end_thread,
                                      .close = close_heap,
                                      .stop = stop};
