#include "runtime/sources/cpu/position.h"

#include "runtime/core/arena.h"
#include "runtime/core/lock.h"

static struct arena_position *add_record(arena_ref thread) {
    if (!((const struct arena_thread *)arena_at(thread))->tid)
        return NULL; // many threads share it
    lock_acquire();
    struct arena_position *record = arena_reserve(ARENA_POSITION, sizeof *record);
    if (record) {
        record->thread = thread;
        arena_publish(&record->record);
    }
    lock_release();
    return record;
}

static void set_stay(struct thread_position *position, size_t index, size_t depth, uint64_t stay) {
    position->depths[index] = (uint16_t)depth;
    LIVE_SET(position->record->stays[index], stay);
}

// Cuts the stays down to what the new stack shares with the last. Returns how many are left.
static size_t keep_shared(struct thread_position *position, const struct stack_place *place) {
    size_t kept = 0;
    for (size_t above = 0; kept < position->count; above = position->depths[kept++]) {
        uint64_t stay = position->record->stays[kept];
        arena_ref node = stay_node(stay);
        size_t depth = position->depths[kept];
        for (; depth > above &&
               (depth > place->stack.depth || place->previous->steps[depth - 1].node != node);
             depth--)
            node = ((const struct arena_node *)arena_at(node))->parent;
        if (depth == above)
            break;
        if (depth < position->depths[kept]) {
            set_stay(position, kept, depth, stay_of(node, stay_since(stay)));
            return kept + 1;
        }
    }
    return kept;
}

void position_note(struct thread_position *position, const struct stack_place *place,
                   uint64_t now_ns) {
    if (!position->record && !(position->record = add_record(place->thread)))
        return;
    struct arena_position *record = position->record;
    size_t count = keep_shared(position, place), depth = place->stack.depth;
    if (depth > (count ? position->depths[count - 1] : 0)) {
        // The outermost frames then seem younger than they are, which claims nothing false.
        if (count == POSITION_STAYS) {
            count--;
            for (size_t i = 0; i < count; i++)
                set_stay(position, i, position->depths[i + 1], record->stays[i + 1]);
        }
        uint32_t since = (uint32_t)((now_ns - arena->start_ns) / STAY_UNIT_NS + 1);
        set_stay(position, count++, depth, stay_of(place->previous->steps[depth - 1].node, since));
    }
    for (size_t i = count; i < position->count; i++)
        set_stay(position, i, 0, 0);
    position->count = (uint16_t)count;
    LIVE_SET(record->tally, place->previous->tally);
    LIVE_SET(record->seen_ns, now_ns);
}
