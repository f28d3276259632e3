// Works out a frame from the instructions that build it or take it down. Only what they do to the
// stack pointer and to the registers that a caller needs is followed.
#include "fetch.h"

enum {
    WORD = 8,
    FIRST_FOLLOWED = 19, // up to the link register
    FOLLOWED = ARCH_LINK - FIRST_FOLLOWED + 1,
    NO_REGISTER = 32,
    LONGEST_PROLOGUE = 64,   // instructions
    LONGEST_WAY_OUT = 16384, // likewise; unrolled kernels are long
    MOST_DETOURS = 16,
};

// An address, as a distance from the value that a register had where the reading began.
struct place {
    uint8_t base; // ARCH_SP or ARCH_FP; 0 for an unknown address
    int64_t offset;
};

struct content {
    enum {
        AS_AT_FIRST,
        LOADED, // from `place`
        LOST
    } state;
    struct place place;
};

struct machine {
    struct place sp, fp;
    struct followed {
        struct content now, stored;
        struct place stored_at; // by its first store
    } registers[FOLLOWED];
};

static const struct machine at_first = {.sp = {ARCH_SP, 0}, .fp = {ARCH_FP, 0}};

static struct followed *followed(struct machine *machine, unsigned number) {
    return number - FIRST_FOLLOWED < FOLLOWED ? &machine->registers[number - FIRST_FOLLOWED] : NULL;
}

static struct place place_in(const struct machine *machine, unsigned number, int64_t offset) {
    struct place place = number == ARCH_SP   ? machine->sp
                         : number == ARCH_FP ? machine->fp
                                             : (struct place){0};
    place.offset += offset;
    return place;
}

static void point(struct machine *machine, unsigned number, struct place place) {
    if (number == ARCH_SP)
        machine->sp = place;
    if (number == ARCH_FP)
        machine->fp = place;
}

struct transfer {
    bool loads;
    unsigned registers[2]; // general ones of 64 bits, or NO_REGISTER
    int64_t offset, advance;
};

static bool decode_pair(uint32_t instruction, struct transfer *transfer) {
    if ((instruction & 0x3a000000) != 0x28000000)
        return false;
    enum {
        AFTER = 1,
        BEFORE = 3
    };
    unsigned width = instruction >> 30, mode = instruction_field(instruction, 23, 2);
    bool is_vector = instruction_field(instruction, 26, 1), is_word = !is_vector && width == 2;
    int64_t offset = instruction_signed(instruction, 15, 7) * (is_vector ? 4 << width
                                                               : is_word ? WORD
                                                                         : 4);
    *transfer = (struct transfer){
        .loads = instruction_field(instruction, 22, 1),
        .registers = {is_word ? instruction_field(instruction, 0, 5) : NO_REGISTER,
                      is_word ? instruction_field(instruction, 10, 5) : NO_REGISTER},
        .offset = mode == AFTER ? 0 : offset,
        .advance = mode == AFTER || mode == BEFORE ? offset : 0};
    return true;
}

static bool decode_single(uint32_t instruction, struct transfer *transfer) {
    bool is_scaled = (instruction & 0x3b000000) == 0x39000000;
    if (!is_scaled && (instruction & 0x3b200000) != 0x38000000)
        return false;
    bool is_word = (instruction & 0xc4800000) == 0xc0000000;
    bool advances = !is_scaled && instruction_field(instruction, 10, 1);
    int64_t offset = is_scaled ? (int64_t)instruction_field(instruction, 10, 12) * WORD
                               : instruction_signed(instruction, 12, 9);
    *transfer = (struct transfer){
        .loads = instruction_field(instruction, 22, 1),
        .registers = {is_word ? instruction_field(instruction, 0, 5) : NO_REGISTER, NO_REGISTER},
        .offset = advances && !instruction_field(instruction, 11, 1) ? 0 : offset,
        .advance = advances ? offset : 0};
    return true;
}

static void move_word(struct followed *target, struct place place, bool loads) {
    bool is_own = place.base == target->stored_at.base && place.offset == target->stored_at.offset;
    if (loads) {
        target->now = !place.base ? (struct content){.state = LOST}
                      : is_own    ? target->stored
                                  : (struct content){LOADED, place};
    } else if (!target->stored_at.base) {
        target->stored = target->now;
        target->stored_at = place;
    }
}

static void run_transfer(struct machine *machine, const struct transfer *transfer, unsigned base) {
    struct place start = place_in(machine, base, transfer->offset);
    point(machine, base, place_in(machine, base, transfer->advance));
    for (int64_t i = 0; i < 2; i++) {
        struct followed *target = followed(machine, transfer->registers[i]);
        if (target)
            move_word(target, (struct place){start.base, start.offset + i * WORD}, transfer->loads);
        if (transfer->loads && transfer->registers[i] == ARCH_FP)
            machine->fp.base = 0;
    }
}

// A sum with a register or the vector length, or an alignment.
static bool may_compute_stack_pointer(uint32_t instruction) {
    return (instruction & 0xbfe00000) == 0x8b200000 || (instruction & 0xffa0f800) == 0x04205000 ||
           (instruction & 0xff800000) == 0x92000000;
}

static void run(struct machine *machine, uint32_t instruction) {
    unsigned target = instruction_field(instruction, 0, 5);
    unsigned source = instruction_field(instruction, 5, 5);
    struct transfer transfer;
    if (decode_pair(instruction, &transfer) || decode_single(instruction, &transfer)) {
        run_transfer(machine, &transfer, source);
    } else if ((instruction & 0xbf800000) == 0x91000000) { // add or sub of a number
        int64_t amount = (int64_t)instruction_field(instruction, 10, 12)
                         << 12 * instruction_field(instruction, 22, 1);
        point(machine, target,
              place_in(machine, source, instruction_field(instruction, 30, 1) ? -amount : amount));
    } else if (target == ARCH_SP && may_compute_stack_pointer(instruction)) {
        machine->sp.base = 0;
    } else if (is_direct_call(instruction) || is_indirect_call(instruction)) {
        followed(machine, ARCH_LINK)->now.state = LOST;
    }
}

// The link register comes last, after those that are preserved.
static arch_slot *slot_for(struct rule *rule, size_t i) {
    return i < ARCH_PRESERVED_COUNT ? &rule->saved_slot[i] : &rule->return_slot;
}

static bool to_slot(struct place place, struct place cfa, arch_slot *slot) {
    int64_t distance = place.offset - cfa.offset;
    bool fits = place.base == cfa.base && distance < 0 && distance % WORD == 0 &&
                distance / WORD >= INT16_MIN;
    *slot = (arch_slot)(fits ? distance / WORD : 0);
    return fits;
}

static bool leaves_straight_path(uint32_t instruction) {
    return !instruction || is_return(instruction) || is_direct_jump(instruction) ||
           is_indirect_jump(instruction) || is_direct_call(instruction) ||
           is_indirect_call(instruction);
}

// It ends before anything that gives stack back, or moves the stack pointer by an unknown amount.
static struct machine run_prologue(struct reader *code, uintptr_t start, uintptr_t pc) {
    struct machine machine = at_first;
    for (size_t i = 0; i < LONGEST_PROLOGUE && start + i * INSTRUCTION_SIZE < pc; i++) {
        uint32_t instruction = fetch(code, start + i * INSTRUCTION_SIZE);
        if (leaves_straight_path(instruction))
            break;
        struct place before = machine.sp;
        run(&machine, instruction);
        if (machine.sp.base != ARCH_SP || machine.sp.offset > before.offset) {
            machine.sp = before;
            break;
        }
    }
    return machine;
}

bool arch_rule_from_prologue(struct reader *code, uintptr_t start, uintptr_t pc,
                             struct rule *rule) {
    // `pc` may be the last byte of a call, which is then not yet run.
    struct machine machine = run_prologue(code, start, pc - pc % INSTRUCTION_SIZE);
    *rule =
        (struct rule){.kind = RULE_SIMPLE, .base = ARCH_SP, .offset = (int32_t)-machine.sp.offset};
    for (size_t i = 0; i < FOLLOWED; i++)
        to_slot(machine.registers[i].stored_at, at_first.sp, slot_for(rule, i));
    return rule->offset > 0;
}

bool arch_sets_frame_pointer(struct reader *code, uintptr_t start, uintptr_t pc) {
    struct machine machine = run_prologue(code, start, pc);
    struct place record = followed(&machine, ARCH_FP)->stored_at;
    return machine.fp.base == ARCH_SP && record.base == ARCH_SP &&
           record.offset == machine.fp.offset;
}

// 0 for any other instruction.
static uintptr_t conditional_target(uint32_t instruction, uintptr_t address) {
    bool tests_bit = (instruction & 0x7e000000) == 0x36000000; // tbz, tbnz
    if (!tests_bit && (instruction & 0x7e000000) != 0x34000000 && instruction >> 24 != 0x54)
        return 0;
    return address +
           (uintptr_t)instruction_signed(instruction, 5, tests_bit ? 14 : 19) * INSTRUCTION_SIZE;
}

static bool rule_at_exit(const struct machine *machine, struct rule *rule) {
    struct place cfa = machine->sp;
    *rule = (struct rule){.kind = RULE_SIMPLE, .base = cfa.base, .offset = (int32_t)cfa.offset};
    bool knows_return = false;
    for (size_t i = 0; i < FOLLOWED; i++) {
        struct content content = machine->registers[i].now;
        knows_return = content.state == AS_AT_FIRST ||
                       (content.state == LOADED && to_slot(content.place, cfa, slot_for(rule, i)));
    }
    return knows_return && cfa.base && cfa.offset >= 0;
}

// Takes no conditional branch, except the farthest so far where a jump would close a loop.
bool arch_rule_from_epilogue(struct reader *code, uintptr_t pc, struct rule *rule) {
    struct machine machine = at_first;
    uintptr_t way_on = 0;
    for (int i = 0, detours = 0; i < LONGEST_WAY_OUT && detours < MOST_DETOURS; i++) {
        uint32_t instruction = fetch(code, pc);
        if (is_return(instruction) || is_jump_onward(instruction))
            return rule_at_exit(&machine, rule);
        if (!instruction || is_indirect_jump(instruction))
            return false;
        uintptr_t branch = conditional_target(instruction, pc), next = pc + INSTRUCTION_SIZE;
        way_on = branch > way_on ? branch : way_on;
        if (is_direct_jump(instruction))
            next = branch_target(instruction, pc);
        if (next <= pc) {
            detours++;
            next = way_on > pc ? way_on : next;
        }
        run(&machine, instruction);
        pc = next;
    }
    return false;
}
