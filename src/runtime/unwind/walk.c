#include "runtime/unwind/walk.h"

#include <sys/mman.h>

#include "runtime/unwind/arch.h"
#include "runtime/unwind/cfi.h"
#include "runtime/unwind/generated.h"
#include "runtime/unwind/loader.h"

enum {
    FRAME_ADDRESS_BITS = 48,
    MOST_VAIN_SEARCHES = 8, // each can cost system calls, and a scan meets many pointers to data
    // The bounds of an unlimited stack take in other mappings and the holes between them.
    LARGEST_TRUSTED_STACK = 64 << 20,
};

// Interrupted addresses are many and seldom repeat. Apart, they cannot evict return addresses.
static struct { struct cache interrupted, returns; } * caches;

uintptr_t walk_coroutine_return;

bool walk_init(void) {
    void *memory =
        mmap(NULL, sizeof *caches, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    caches = memory;
    walk_coroutine_return = arch_coroutine_return();
    return true;
}

void walk_begin(struct walk *walk, const struct position *leaf, struct unwind_bounds bounds,
                struct unwind_stack *stack) {
    walk->stack = stack;
    walk->interrupted_pc = leaf->registers.value[ARCH_PC];
    walk->modules_met = 0;
    walk->vain_searches = 0;
    walk->last_return = 0;
    walk->inferred_sp = 0;
    walk->has_refreshed = false;
    reader_init(&walk->code, 0, 0);
    uintptr_t lowest = leaf->registers.value[ARCH_SP] - ARCH_RED_ZONE;
    if (lowest >= bounds.low && lowest < bounds.high &&
        bounds.high - lowest < LARGEST_TRUSTED_STACK)
        reader_init(&walk->memory, lowest, bounds.high);
    else
        reader_init(&walk->memory, 0, 0);
}

static const struct module *module_around(struct walk *walk, uintptr_t address,
                                          enum likelihood likelihood) {
    for (size_t i = 0; i < walk->modules_met && i < WALK_MODULES; i++)
        if (range_holds(walk->modules[i].object.extent, address))
            return &walk->modules[i];
    struct module *module = &walk->modules[walk->modules_met % WALK_MODULES];
    if (!modules_find(address, likelihood, module)) {
        walk->vain_searches++;
        return NULL;
    }
    walk->modules_met++;
    return module;
}

// The module whose code holds `address`, or NULL. Valid until the next call on this walk.
static const struct module *walk_module(struct walk *walk, uintptr_t address, bool running) {
    const struct module *module =
        module_around(walk, address, running ? SURELY_CODE : PERHAPS_RETURN_ADDRESS);
    return module && range_holds(module->object.code, address) ? module : NULL;
}

// Only the program, and the object that this thread is running, are sure to be readable.
static struct reader *tables_of(struct walk *walk, const struct mapping *object) {
    bool stays = range_holds(object->code, walk->interrupted_pc) || loader_is_program(object);
    walk->code.low = stays ? object->tables.start : 0;
    walk->code.high = stays ? object->tables.end : 0;
    return &walk->code;
}

static bool find_fde(struct walk *walk, const struct mapping *object, uintptr_t address,
                     struct fde *fde) {
    return object->index && eh_frame_find(tables_of(walk, object), object->index, address, fde);
}

bool walk_find_fde(struct walk *walk, uintptr_t address, bool running, struct fde *fde) {
    const struct module *module = walk_module(walk, address, running);
    return module && find_fde(walk, &module->object, address, fde);
}

// Where there is a link register, glibc's lazy resolver leaves out of its frame the pair of words
// that the PLT has pushed, and so has its return address above it. `row` is scratch.
static void mend_lazy_resolver(const struct fde *fde, struct cfi_row *row, struct rule *rule) {
    const int past_first_instruction = 4;
    if (!cfi_row_at(fde, fde->start + past_first_instruction, row) ||
        cfi_to_rule(fde, row).return_slot != 1)
        return;
    rule->offset += (int32_t)(2 * sizeof(uintptr_t));
    rule->return_slot = rule->offset ? -1 : 0;
}

static struct rule derive_rule(struct walk *walk, const struct mapping *object, uintptr_t address,
                               bool interrupted) {
    struct fde fde;
    struct cfi_row row;
    if (!find_fde(walk, object, address, &fde) || !cfi_row_at(&fde, address, &row)) {
        bool starts_process = loader_is_itself(object)
                                  ? address - object->entry < ARCH_LOADER_ENTRY_SIZE
                                  : arch_starts_program(&walk->code, object->entry, address);
        return (struct rule){.kind = starts_process ? RULE_ROOT : RULE_MISSING};
    }
    struct rule rule = cfi_to_rule(&fde, &row), built;
    if (ARCH_HAS_LINK && rule.kind == RULE_SIMPLE && loader_is_itself(object))
        mend_lazy_resolver(&fde, &row, &rule);
    // Assembly often declares a function and says nothing of the frame that it then builds.
    if (rule.kind == RULE_SIMPLE && cfi_is_empty(&fde) &&
        arch_rule_from_prologue(&walk->code, fde.start, address, &built))
        return (struct rule){.kind = RULE_MISSING};
    // Not in an epilogue, where the stated places of registers can be nonsense.
    if (rule.kind == RULE_COMPLEX && !interrupted && cfi_to_realigned_rule(&fde, &row, &rule))
        return rule;
    if (rule.kind != RULE_SIMPLE)
        rule.offset = (int32_t)(fde.address - object->index);
    return rule;
}

static bool follows_call(struct walk *walk, uintptr_t return_address) {
    uintptr_t target;
    return arch_call_before(&walk->code, return_address, &target) != CALL_NONE;
}

static unwind_frame pack(uint16_t number, uintptr_t address) {
    return (uint64_t)number << FRAME_ADDRESS_BITS |
           (address & ((UINT64_C(1) << FRAME_ADDRESS_BITS) - 1));
}

__attribute__((always_inline)) static inline void find_rule(struct walk *walk,
                                                            const struct module *module,
                                                            uintptr_t address, bool interrupted,
                                                            struct rule *rule) {
    struct cache *cache = interrupted ? &caches->interrupted : &caches->returns;
    cache_place none = 0, *last = interrupted ? &none : &walk->last_return;
    bool cacheable = module && module->file;
    uint64_t key = cacheable ? pack(module->file, address - module->object.bias) : 0;
    if (cacheable && cache_get(cache, last, key, rule))
        return;
    bool is_permanent = module && module->object.is_permanent;
    walk->code.lasting = is_permanent ? module->object.extent : (struct address_range){0};
    if (!ARCH_DESCRIBES_SIGNAL_RETURN && arch_is_signal_return(&walk->code, address + !interrupted))
        *rule = (struct rule){.kind = RULE_SIGNAL};
    else
        *rule =
            module ? derive_rule(walk, &module->object, address, interrupted) : (struct rule){0};
    rule->after_call = !interrupted && follows_call(walk, address + 1);
    // A stale address can lead here while its object is being unloaded, and give a false rule.
    if (cacheable && (interrupted || is_permanent || mapping_has_same_content(&module->object)))
        cache_put(cache, last, key, rule);
}

// A signal trampoline is returned to without having called.
static bool can_be_returned_to(const struct rule *rule) {
    return rule->after_call || rule->kind == RULE_SIGNAL;
}

bool walk_is_return_address(struct walk *walk, uintptr_t address) {
    if (address == walk_coroutine_return)
        return true;
    // Only a scan gives up: a walk that did so would lose a library that no sample has met yet.
    const struct module *module = module_around(
        walk, address - 1,
        walk->vain_searches < MOST_VAIN_SEARCHES ? PERHAPS_RETURN_ADDRESS : PROBABLY_DATA);
    if (!module)
        return generated_is_return_address(walk, address);
    if (!range_holds(module->object.code, address - 1))
        return false;
    struct rule rule;
    find_rule(walk, module, address - 1, false, &rule);
    return can_be_returned_to(&rule);
}

static inline bool read_slot(struct walk *walk, uintptr_t cfa, arch_slot slot, uintptr_t *value) {
    return reader_word(&walk->memory, cfa + (uintptr_t)slot * sizeof *value, value);
}

// Inlined and unrolled, since this is most of the cost of a frame.
__attribute__((always_inline)) static inline bool apply(struct walk *walk, const struct rule *rule,
                                                        uintptr_t cfa, uintptr_t saved,
                                                        struct arch_registers *registers) {
#pragma GCC unroll 16
    for (size_t i = 0; i < ARCH_PRESERVED_COUNT; i++)
        if (rule->saved_slot[i] &&
            !read_slot(walk, saved, rule->saved_slot[i], &registers->value[arch_preserved[i]]))
            return false;
    registers->value[ARCH_SP] = cfa;
    uintptr_t *pc = &registers->value[ARCH_PC];
    if (!ARCH_HAS_LINK)
        return read_slot(walk, cfa, rule->return_slot, pc);
    uintptr_t link = registers->value[ARCH_LINK];
    registers->value[ARCH_LINK] = 0; // the call took it
    bool found = !rule->return_slot || read_slot(walk, cfa, rule->return_slot, &link);
    *pc = arch_plain_address(link);
    return found;
}

bool walk_apply(struct walk *walk, const struct rule *rule, uintptr_t cfa,
                struct arch_registers *registers) {
    return apply(walk, rule, cfa, cfa, registers);
}

static bool leave_realigned(struct walk *walk, const struct rule *rule,
                            struct arch_registers *registers) {
    uintptr_t frame = registers->value[rule->base], cfa;
    return reader_word(&walk->memory, frame + (uintptr_t)rule->offset, &cfa) &&
           apply(walk, rule, cfa, frame + sizeof frame, registers);
}

struct rule walk_rule_at_return(struct walk *walk, uintptr_t address) {
    struct rule rule;
    find_rule(walk, walk_module(walk, address - 1, false), address - 1, false, &rule);
    return rule;
}

uintptr_t walk_stack_by_frame_pointer(struct walk *walk, const struct arch_registers *registers) {
    struct rule rule = walk_rule_at_return(walk, registers->value[ARCH_PC]);
    arch_slot record = rule.saved_slot[ARCH_PRESERVED_FP];
    if (rule.kind != RULE_SIMPLE || rule.base != ARCH_SP || !record ||
        rule.return_slot != record + 1)
        return 0;
    uintptr_t sp =
        registers->value[ARCH_FP] - (uintptr_t)record * sizeof sp - (uintptr_t)rule.offset;
    return sp - registers->value[ARCH_SP] < WALK_LARGEST_FRAME ? sp : 0;
}

static bool interpret(struct walk *walk, const struct module *module, const struct rule *rule,
                      struct position *position) {
    if (!ARCH_DESCRIBES_SIGNAL_RETURN && rule->kind == RULE_SIGNAL && !rule->offset)
        return arch_leave_signal(&walk->memory, &position->registers);
    if (rule->kind == RULE_REALIGNED)
        return leave_realigned(walk, rule, &position->registers);
    if (!module)
        return false;
    const struct mapping *object = &module->object;
    struct fde fde;
    struct cfi_row row;
    return eh_frame_parse(tables_of(walk, object), object->index + (uintptr_t)rule->offset, &fde) &&
           cfi_row_at(&fde, position_address(position), &row) &&
           cfi_apply(&fde, &row, &walk->memory, &position->registers);
}

static inline bool step(struct walk *walk, const struct module *module, const struct rule *rule,
                        struct position *position) {
    struct arch_registers *registers = &position->registers;
    uintptr_t sp = registers->value[ARCH_SP];
    uintptr_t cfa = registers->value[rule->base] + (uintptr_t)rule->offset; // if it is simple
    bool moved = rule->kind == RULE_SIMPLE ? apply(walk, rule, cfa, cfa, registers)
                                           : interpret(walk, module, rule, position);
    // Only a signal, or code caught while it switches stacks, has its caller elsewhere than above.
    bool may_jump = position->interrupted || rule->kind == RULE_SIGNAL;
    // Assembly may put its return address in another register, and make a call without a frame.
    bool may_stay = ARCH_HAS_LINK && rule->kind == RULE_COMPLEX;
    position->interrupted = rule->kind == RULE_SIGNAL;
    position->depth++;
    return moved && (may_jump || registers->value[ARCH_SP] > sp - may_stay);
}

static void record(struct unwind_stack *stack, const struct position *position,
                   const struct module *module, uintptr_t address) {
    if (position->depth >= stack->capacity)
        return;
    stack->frames[position->depth] =
        module && module->id ? pack(module->id, address - module->object.bias) : pack(0, address);
    if (stack->pointers)
        stack->pointers[position->depth] = position->registers.value[ARCH_SP];
}

// As walk_follow, but `position` ends anywhere. `last` is the depth of the last frame recorded.
static enum walk_end follow(struct walk *walk, struct position *position, size_t limit,
                            size_t *last) {
    const struct module *module = NULL;
    for (*last = position->depth;;) {
        uintptr_t pc = position->registers.value[ARCH_PC];
        bool starts_coroutine = pc == walk_coroutine_return;
        uintptr_t address = starts_coroutine ? pc : position_address(position);
        if (!module || !range_holds(module->object.code, address))
            module = walk_module(walk, address, position->interrupted || starts_coroutine);

        struct rule rule = {.kind = RULE_ROOT};
        if (!starts_coroutine)
            find_rule(walk, module, address, position->interrupted, &rule);
        if (!position->interrupted && !can_be_returned_to(&rule) && rule.kind != RULE_ROOT)
            return WALK_BAD_RULE;
        if (rule.kind == RULE_MISSING && position->interrupted && module)
            arch_rule_in_stub(&walk->code, &position->registers, &rule);
        unwind_frame named = 0;
        bool is_shown =
            rule.kind != RULE_MISSING || generated_describe(walk, position, module, &rule, &named);

        // A trampoline is entered at its first byte, so the byte before is not part of it.
        record(walk->stack, position, module, rule.kind == RULE_SIGNAL ? pc : address);
        if (named && position->depth < walk->stack->capacity)
            walk->stack->frames[position->depth] = named;
        if (!is_shown) {
            bool moved = step(walk, module, &rule, position);
            position->depth--; // its caller takes its place
            if (!moved)
                return WALK_BAD_RULE;
            continue;
        }
        *last = position->depth;
        if (position->depth >= limit)
            return WALK_FULL;
        if (rule.kind == RULE_ROOT)
            return WALK_ROOT;
        if (rule.kind == RULE_MISSING)
            return WALK_NO_RULE;
        if (!step(walk, module, &rule, position))
            return WALK_BAD_RULE;
    }
}

enum walk_end walk_follow(struct walk *walk, struct position *position, size_t limit) {
    struct position start = *position;
    size_t last;
    enum walk_end end = follow(walk, position, limit, &last);
    // Walking again to the last good frame spares every good walk a copy of its registers per
    // frame.
    if (position->depth != last) {
        *position = start;
        follow(walk, position, last, &last);
    }
    return end;
}
