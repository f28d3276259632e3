// Tells the unwinder of generated code, and copies what the program announced of it to the arena.
// That happens when a stack touches the code, so a name is right even if its addresses are reused,
// and outlives the process. Nothing is read until then.
#include "runtime/unwind/generated.h"
#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/source.h"
#include "runtime/generated/descriptors.h"
#include "runtime/generated/files.h"
#include "runtime/generated/objects.h"
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/hash.h"

#include <string.h>

enum {
    MOST_SAVED = ARENA_MAX_SIZE / 4, // bytes of contents
    UNNAMED_SLOTS = 8192,
    UNNAMED_PROBES = 8,
    REMEMBERED_RULES = 512,
    RELATIVE_TO_ITSELF = 0x10, // DW_EH_PE_pcrel
    REST_PER_COST = 100,       // between searches
};

#define LONGEST_REST SECOND
#define LATE_NAMING_INTERVAL SECOND

static bool is_changing; // so that a forked child knows whether its copy is whole
static size_t saved_bytes;
static uint64_t next_search_ns, next_late_naming_ns;
static bool has_searched;

// Addresses that were recorded bare. A compiler that buffers its file names them later.
static uintptr_t unnamed[UNNAMED_SLOTS];
static bool has_unnamed;
static index_ref latest_when_named;

static struct remembered_rule {
    uintptr_t address;
    index_ref code;
    struct rule rule;
} rules[REMEMBERED_RULES];

static bool is_current(index_ref ref) {
    const struct code *code = index_at(ref);
    return code->origin != GENERATED_OBJECT || listed_object_is_current(code->content.first);
}

// The latest code at the address, from the origin that says most.
static index_ref find(uintptr_t address) {
    struct index_search search = {.address = address};
    index_ref best = 0;
    enum generated_origin best_origin = GENERATED_PERF_MAP;
    for (index_ref ref; (ref = index_next(&search));) {
        struct code *code = index_at(ref);
        if (best && (code->origin < best_origin || (code->origin == best_origin && ref < best)))
            continue;
        code->is_gone = !is_current(ref);
        if (!code->is_gone) {
            best = ref;
            best_origin = code->origin;
        }
    }
    return best;
}

static arena_ref save_content(uintptr_t address, size_t size) {
    static uint8_t bytes[GENERATED_PIECE];
    if (size > MOST_SAVED - saved_bytes)
        return 0;
    saved_bytes += size;
    arena_ref next = 0;
    while (size) {
        size_t part = (size - 1) % GENERATED_PIECE + 1;
        size -= part;
        struct arena_generated_piece *piece =
            copy_checked(bytes, address + size, part)
                ? arena_reserve(ARENA_GENERATED_PIECE, sizeof *piece + part)
                : NULL;
        if (!piece)
            return 0;
        piece->next = next;
        piece->size = (uint32_t)part;
        memcpy(piece->bytes, bytes, part);
        next = arena_publish(&piece->record);
    }
    return next;
}

static arena_ref content_of(const struct code *code) {
    if (code->origin != GENERATED_OBJECT)
        return save_content((uintptr_t)index_at(code->content.first), code->content.size);
    struct listed_object *object = index_at(code->content.first);
    if (!object->saved)
        object->saved = save_content(object->image, object->size);
    return object->saved;
}

static arena_ref record_of(struct code *code) {
    arena_ref content = code->record ? 0 : content_of(code);
    struct arena_generated *record =
        content ? arena_reserve(ARENA_GENERATED, sizeof *record) : NULL;
    if (record) {
        record->content = content;
        record->start = code->start;
        record->size = code->end - code->start;
        record->origin = code->origin;
        code->record = arena_publish(&record->record);
    }
    return code->record;
}

// `meant_at` is the address for which the .eh_frame was written.
static struct rule rule_from(struct index_bytes unwind, uintptr_t meant_at, uintptr_t address) {
    struct reader reader;
    uintptr_t first = (uintptr_t)index_at(unwind.first);
    reader_init(&reader, first, first + unwind.size);
    reader.confined = true;
    struct cursor records = cursor_at(&reader, first, unwind.size);
    while (cursor_has_more(&records)) {
        struct fde fde;
        struct cfi_row row;
        bool is_fde = eh_frame_parse(&reader, records.at, &fde);
        cursor_skip(&records, cursor_unsigned(&records, 4));
        if (!is_fde)
            continue;
        uintptr_t pc = address + (fde.pointer_encoding & RELATIVE_TO_ITSELF ? first - meant_at : 0);
        if (pc - fde.start < fde.end - fde.start && cfi_row_at(&fde, pc, &row)) {
            struct rule rule = cfi_to_rule(&fde, &row);
            if (rule.kind == RULE_SIMPLE || rule.kind == RULE_ROOT)
                return rule;
        }
    }
    return (struct rule){.kind = RULE_MISSING};
}

static struct rule rule_of(index_ref ref, uintptr_t address) {
    struct remembered_rule *known = &rules[mix_word(0, address) % REMEMBERED_RULES];
    if (known->address == address && known->code == ref)
        return known->rule;
    struct code code = *(struct code *)index_at(ref);
    uintptr_t meant_at = code.start + (code.end - code.start + 7) / 8 * 8;
    if (code.origin == GENERATED_OBJECT) {
        code.unwind = listed_object_unwind(code.content.first);
        meant_at = ((struct listed_object *)index_at(code.content.first))->unwind_address;
    }
    *known = (struct remembered_rule){address, ref, rule_from(code.unwind, meant_at, address)};
    return known->rule;
}

static struct generated_code describe(index_ref ref, uintptr_t address) {
    struct generated_code found = {.rule = rule_of(ref, address)};
    struct code *code = index_at(ref);
    found.start = code->start;
    uintptr_t offset = code->origin == GENERATED_PERF_MAP ? 0 : address - code->start;
    if (record_of(code) && offset >> GENERATED_OFFSET_BITS == 0)
        found.frame = generated_frame_of(code->record, (uint32_t)offset);
    return found;
}

static void note_unnamed(uintptr_t address) {
    for (size_t i = 0; i < UNNAMED_PROBES; i++) {
        uintptr_t *slot = &unnamed[(mix_word(0, address) + i) % UNNAMED_SLOTS];
        if (!*slot || *slot == address) {
            *slot = address;
            break;
        }
    }
    has_unnamed = true;
}

// Stores all that claim each address, so that the reader can tell when they disagree.
static void name_late(void) {
    if (!has_unnamed || latest_when_named == index_latest())
        return;
    latest_when_named = index_latest();
    for (size_t i = 0; i < UNNAMED_SLOTS; i++) {
        struct index_search search = {.address = unnamed[i]};
        for (index_ref ref; unnamed[i] && (ref = index_next(&search));)
            if (is_current(ref))
                record_of(index_at(ref));
    }
}

static void search(uintptr_t address) {
    announced_files_search();
    announced_files_read(false);
    jit_descriptors_search(false);
    listed_objects_read(true);
    if (!find(address)) {
        jit_descriptors_search(true);
        listed_objects_read(false);
    }
}

// A forked child or a later recording starts with the code of a jitdump that it does not follow,
// and the one that it has yet to find may have given the address to other code.
static bool needs_search(uintptr_t address) {
    index_ref ref = find(address);
    return !ref || (((struct code *)index_at(ref))->origin == GENERATED_JITDUMP &&
                    !announced_files_include_dump());
}

static void refresh(uintptr_t address) {
    announced_files_read(false);
    listed_objects_read(false);
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    if (!has_searched || (now >= next_search_ns && needs_search(address))) {
        has_searched = true;
        search(address);
        uint64_t rest = REST_PER_COST * (kernel_clock(CLOCK_MONOTONIC) - now);
        next_search_ns = now + (rest < LONGEST_REST ? rest : LONGEST_REST);
    }
    if (now >= next_late_naming_ns) {
        next_late_naming_ns = now + LATE_NAMING_INTERVAL;
        name_late();
    }
}

static bool find_code(uintptr_t address, enum generated_effort effort,
                      struct generated_code *code) {
    if (effort != GENERATED_REFRESH && !__atomic_load_n(&has_searched, __ATOMIC_RELAXED))
        return false;
    lock_acquire();
    is_changing = true;
    if (effort == GENERATED_REFRESH)
        refresh(address);
    index_ref ref = find(address);
    if (ref && effort != GENERATED_GLANCE)
        *code = describe(ref, address);
    else if (effort != GENERATED_GLANCE)
        note_unnamed(address);
    is_changing = false;
    lock_release();
    return ref;
}

// A forked child has its parent's code, but not its records.
static void forget_records(void) {
    if (is_changing) {
        index_abandon();
        memset(rules, 0, sizeof rules);
    }
    for (index_ref ref = index_latest(); ref; ref = ((struct code *)index_at(ref))->earlier) {
        struct code *code = index_at(ref);
        if (code->record)
            code->record = 0;
        if (code->origin == GENERATED_OBJECT)
            ((struct listed_object *)index_at(code->content.first))->saved = 0;
    }
    if (has_unnamed)
        memset(unnamed, 0, sizeof unnamed);
    is_changing = has_unnamed = false;
    saved_bytes = next_search_ns = latest_when_named = 0;
}

static void start(void) {
    if (has_searched || is_changing)
        forget_records();
    announced_files_start(this_process.attached);
    generated_keeps_trampolines = settings.no_python;
    generated_finder = find_code;
}

static void finish(void) {
    if (!has_unnamed)
        return;
    lock_acquire();
    is_changing = true;
    announced_files_search();
    announced_files_read(true);
    listed_objects_read(false);
    name_late();
    is_changing = false;
    lock_release();
}

const struct source_life generated_life = {.start = start, .close = finish};
