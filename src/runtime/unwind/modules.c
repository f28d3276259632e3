#include "runtime/unwind/modules.h"

#include <stdatomic.h>

#include "runtime/unwind/files.h"
#include "runtime/unwind/hash.h"

enum {
    MOST_SLOTS = 512, // past this the slots are reused in turn
    HINTS = 1024,
    HINT_SPAN_BITS = 14,
};

// A slot's version only grows, and its remainder by PHASES is its phase. A reader copies the slot,
// and trusts the copy if the version is live and has not moved.
enum {
    FREE,
    WRITING,
    LIVE,
    PHASES = 4,
};

struct record {
    struct mapping object;
    uint16_t file;
    bool from_start; // so only dlclose can unload it
};

struct slot {
    _Atomic uint32_t version;
    _Atomic uint32_t checked_epoch;
    struct record record;
};

static struct slot slots[MOST_SLOTS];
static _Atomic size_t slots_taken;
static _Atomic uint16_t hints[HINTS]; // the slot that last served nearby addresses

static size_t slots_in_use(void) {
    size_t taken = slots_taken;
    return taken < MOST_SLOTS ? taken : MOST_SLOTS;
}

// glibc unloads some objects without dlclose, as do libraries that bind to libc's own dlclose. So
// an object that came after the start is checked in every walk.
static bool is_still_loaded(struct slot *slot, const struct record *record) {
    const struct mapping *object = &record->object;
    uint32_t epoch = loader_epoch();
    bool no_dlclose_since = epoch && epoch == slot->checked_epoch;
    if (object->is_permanent ||
        (no_dlclose_since && (record->from_start || loader_still_has(object))))
        return true;
    if (!mapping_has_same_content(object))
        return false;
    if (no_dlclose_since && object->build_id_size)
        return true;
    if (!mapping_has_same_name(object))
        return false;
    slot->checked_epoch = epoch;
    return true;
}

static bool read_slot(struct slot *slot, uintptr_t address, struct record *record) {
    uint32_t version = atomic_load_explicit(&slot->version, memory_order_acquire);
    if (version % PHASES != LIVE || !range_holds(slot->record.object.extent, address))
        return false;
    *record = slot->record;
    atomic_thread_fence(memory_order_acquire);
    if (slot->version != version)
        return false;
    if (is_still_loaded(slot, record))
        return true;
    atomic_compare_exchange_strong(&slot->version, &version, version - LIVE + PHASES);
    return false;
}

static bool recall(uintptr_t address, struct record *record) {
    _Atomic uint16_t *hint = &hints[mix_word(0, address >> HINT_SPAN_BITS) % HINTS];
    if (read_slot(&slots[*hint], address, record))
        return true;
    for (size_t i = 0, count = slots_in_use(); i < count; i++) {
        if (read_slot(&slots[i], address, record)) {
            *hint = (uint16_t)i;
            return true;
        }
    }
    return false;
}

static struct slot *choose_slot(void) {
    for (size_t i = 0, count = slots_in_use(); i < count; i++)
        if (slots[i].version % PHASES == FREE)
            return &slots[i];
    return &slots[slots_taken++ % MOST_SLOTS];
}

// Gives up if another thread is writing the slot: the next walk will try again.
static void remember(const struct record *record, uint32_t epoch) {
    struct slot *slot = choose_slot();
    uint32_t version = slot->version, next = version - version % PHASES + PHASES;
    if (version % PHASES == WRITING ||
        !atomic_compare_exchange_strong(&slot->version, &version, next + WRITING))
        return;
    atomic_thread_fence(memory_order_release); // who sees any of the record sees it being written
    slot->record = *record;
    slot->checked_epoch = epoch;
    slot->version = next + LIVE;
}

static bool discover(uintptr_t address, enum likelihood likelihood, struct record *record) {
    uint32_t epoch = loader_epoch();
    if (!loader_find(address, likelihood, &record->object))
        return false;
    record->file = files_identify(&record->object);
    record->from_start = loader_had_at_start(&record->object);
    remember(record, epoch);
    return true;
}

bool modules_find(uintptr_t address, enum likelihood likelihood, struct module *module) {
    struct record record;
    if (!recall(address, &record) && !discover(address, likelihood, &record))
        return false;
    module->object = record.object;
    module->file = record.file;
    if (!files_module_id(module->file, &module->id)) {
        module->file = files_identify(&module->object);
        files_module_id(module->file, &module->id);
    }
    return true;
}
