#include "symbols/instructions.h"

#ifdef NESTPROF_HAS_ZYDIS

#include "base/text.h"
#include "base/words.h"
#include "symbols/binary.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    LARGEST_FUNCTION = 4 << 20, // bytes
    NEIGHBOURS = 16,            // instructions on either side, whose arithmetic a move may serve
};

struct instruction {
    uint32_t offset; // in its function
    uint16_t mnemonic;
    uint8_t width; // an enum floating_point, should the mnemonic be of a packed one
    bool is_target : 1, jumps : 1, in_loop : 1, on_strings : 1;
};

// Instructions differ in length, so only decoding from the start tells where each begins.
struct decoded_function {
    const uint8_t *bytes;
    size_t size;
    VECTOR(struct instruction) instructions; // up to the first that is invalid
};

struct decoded_code {
    ZydisDecoder decoder;
    VECTOR(struct decoded_function) functions;
    struct id_map function_at, kind_before;
};

struct jump {
    uint32_t from; // an index
    uint32_t to;   // an offset
    bool is_conditional;
};

static int by_offset(const void *key, const void *item) {
    uint32_t wanted = *(const uint32_t *)key, offset = ((const struct instruction *)item)->offset;
    return (wanted > offset) - (wanted < offset);
}

static struct instruction *find(const struct decoded_function *function, uint32_t offset) {
    return function->instructions.count
               ? bsearch(&offset, function->instructions.items, function->instructions.count,
                         sizeof(struct instruction), by_offset)
               : NULL;
}

// A loop lies between a conditional jump backwards and its target.
static void mark_jumps(struct decoded_function *function, const struct jump *jumps, size_t count) {
    struct instruction *all = function->instructions.items;
    size_t marked_from = function->instructions.count;
    while (count--) {
        struct instruction *target = find(function, jumps[count].to);
        if (!target)
            continue;
        target->is_target = true;
        size_t first = (size_t)(target - all), last = jumps[count].from;
        if (!jumps[count].is_conditional || first > last)
            continue;
        for (size_t i = first; i <= last && i < marked_from; i++)
            all[i].in_loop = true;
        marked_from = first < marked_from ? first : marked_from;
    }
}

static void decode(const ZydisDecoder *decoder, struct decoded_function *function) {
    VECTOR(struct jump) jumps = {0};
    ZydisDecodedInstruction decoded;
    for (size_t at = 0; at < function->size; at += decoded.length) {
        if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(decoder, NULL, function->bytes + at,
                                                      function->size - at, &decoded)))
            break;
        uint64_t target = at + decoded.length + decoded.raw.imm[0].value.u;
        if (decoded.raw.imm[0].is_relative && target < function->size)
            VECTOR_PUSH(jumps,
                        (struct jump){(uint32_t)function->instructions.count, (uint32_t)target,
                                      decoded.meta.category == ZYDIS_CATEGORY_COND_BR});
        struct instruction instruction = {
            .offset = (uint32_t)at,
            .mnemonic = (uint16_t)decoded.mnemonic,
            .width = decoded.avx.vector_length == 512   ? FLOATING_512
                     : decoded.avx.vector_length == 256 ? FLOATING_256
                                                        : FLOATING_128,
            .jumps = decoded.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE,
            .on_strings = decoded.meta.category == ZYDIS_CATEGORY_STRINGOP};
        VECTOR_PUSH(function->instructions, instruction);
    }
    mark_jumps(function, jumps.items, jumps.count);
    VECTOR_FREE(jumps);
}

// Without AVX's prefix. `movsd` and `cmpsd` are also the names of instructions on strings.
static const char *name_of(struct instruction instruction) {
    const char *name =
        instruction.on_strings ? NULL : ZydisMnemonicGetString((ZydisMnemonic)instruction.mnemonic);
    return name ? name + (*name == 'v') : "";
}

static bool starts_with_any(const char *name, const char *const *stems) {
    while (*stems && !text_starts_with(name, *stems))
        stems++;
    return *stems;
}

#define STEMS(...) ((const char *const[]){__VA_ARGS__, NULL})

static enum floating_point by_suffix(struct instruction instruction) {
    const char *name = name_of(instruction);
    if (ends_with(name, "ss") || ends_with(name, "sd") || ends_with(name, "sh"))
        return FLOATING_SCALAR;
    bool packed = ends_with(name, "ps") || ends_with(name, "pd") || ends_with(name, "ph");
    return packed ? instruction.width : FLOATING_NONE;
}

// Copies, shuffles and logic are left out, because scalar code uses their packed forms.
static enum floating_point arithmetic_of(struct instruction instruction) {
    const char *name = name_of(instruction);
    if (text_starts_with(name, "cvt"))
        return strstr(name, "ss") || strstr(name, "sd") || strstr(name, "sh") ? FLOATING_SCALAR
                                                                              : instruction.width;
    if (starts_with_any(name, STEMS("fadd", "fsub", "fmul", "fdiv", "fsqrt", "fcomi", "fucomi")))
        return by_suffix(instruction) ?: FLOATING_SCALAR; // x87
    return starts_with_any(name, STEMS("add", "sub", "mul", "div", "sqrt", "fm", "fnm", "min",
                                       "max", "cmp", "comi", "ucomi", "hadd", "hsub", "dp", "rcp",
                                       "rsqrt", "round", "rndscale", "scalef", "getexp", "getmant"))
               ? by_suffix(instruction)
               : FLOATING_NONE;
}

// A loop that waits for memory has its samples on loads and stores. The same instructions also
// copy structures, so they count only beside arithmetic of their own width.
static enum floating_point served_by_move(const struct decoded_function *function, size_t index) {
    const struct instruction *all = function->instructions.items;
    const char *name = name_of(all[index]);
    if (!starts_with_any(
            name, STEMS("movs", "movap", "movup", "movntp", "maskmovp", "gather", "scatter")))
        return FLOATING_NONE;
    enum floating_point kind = by_suffix(all[index]);
    for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0;
         i <= index + NEIGHBOURS && i < function->instructions.count; i++)
        if (arithmetic_of(all[i]) == kind)
            return kind;
    return FLOATING_NONE;
}

static bool accesses_memory(const ZydisDecoder *decoder, const struct decoded_function *function,
                            uint32_t offset) {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(decoder, function->bytes + offset,
                                           function->size - offset, &decoded, operands)) ||
        decoded.mnemonic == ZYDIS_MNEMONIC_NOP)
        return false;
    for (size_t i = 0; i < decoded.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            return true;
    return false;
}

static uint32_t kind_of(const ZydisDecoder *decoder, const struct decoded_function *function,
                        size_t index) {
    struct instruction instruction = function->instructions.items[index];
    bool on_memory = accesses_memory(decoder, function, instruction.offset);
    enum floating_point floating = arithmetic_of(instruction);
    if (!floating && on_memory)
        floating = served_by_move(function, index);
    if (floating == FLOATING_SCALAR && instruction.in_loop)
        floating = FLOATING_SCALAR_IN_LOOP;
    if (starts_with_any(name_of(instruction),
                        STEMS("div", "idiv", "sqrt", "fdiv", "fidiv", "fsqrt")))
        return floating | INSTRUCTION_DIVISION;
    return floating | (on_memory ? INSTRUCTION_MEMORY : 0);
}

static bool find_bounds(struct binary *binary, uint64_t address, struct range *bounds) {
    struct symbol symbol = binary_symbol(binary, address);
    if (symbol.name && symbol.entry.st_size) {
        *bounds = (struct range){.start = symbol.entry.st_value,
                                 .end = symbol.entry.st_value + symbol.entry.st_size};
        return true;
    }
    const struct range *unwound = binary_unwind_entry(binary, address);
    if (unwound)
        *bounds = *unwound;
    return unwound;
}

// With no instructions, if the file lacks its bytes.
static struct decoded_function read_function(const struct binary *binary, struct range bounds) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_at(binary->file, bounds.start, &header);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    struct decoded_function function = {.size = bounds.end - bounds.start};
    if (!data || !data->d_buf)
        return function;
    uint64_t offset = bounds.start - header.sh_addr;
    if (function.size > LARGEST_FUNCTION || offset > data->d_size ||
        function.size > data->d_size - offset)
        return function;
    function.bytes = (const uint8_t *)data->d_buf + offset;
    decode(&binary->decoded->decoder, &function);
    return function;
}

static uint32_t work_out(struct binary *binary, uint64_t address) {
    struct decoded_code *code = binary->decoded;
    struct range bounds;
    if (!find_bounds(binary, address, &bounds))
        return NO_ID;
    uint32_t id = id_map_intern(&code->function_at, bounds.start, (uint32_t)code->functions.count);
    if (id == code->functions.count)
        VECTOR_PUSH(code->functions, read_function(binary, bounds));
    const struct decoded_function *function = &code->functions.items[id];
    const struct instruction *sampled = find(function, (uint32_t)(address - bounds.start));
    if (!sampled)
        return NO_ID;
    size_t index = (size_t)(sampled - function->instructions.items);
    // A repeated instruction on strings is interrupted in the middle.
    if (sampled->on_strings)
        return INSTRUCTION_MEMORY;
    if (!index || sampled->is_target || sampled[-1].jumps)
        return FLOATING_NONE;
    return kind_of(&code->decoder, function, index - 1);
}

uint32_t instruction_before(struct binary *binary, uint64_t address) {
    binary_load(binary);
    if (!binary->decoded) {
        GElf_Ehdr header;
        if (!binary->file || !gelf_getehdr(binary->file->elf, &header) ||
            header.e_machine != EM_X86_64)
            return NO_ID;
        binary->decoded = allocate(1, sizeof *binary->decoded);
        ZydisDecoderInit(&binary->decoded->decoder, ZYDIS_MACHINE_MODE_LONG_64,
                         ZYDIS_STACK_WIDTH_64);
    }
    // The map holds one more than the kind, so that NO_ID is 0.
    uint32_t known = id_map_find(&binary->decoded->kind_before, address);
    if (known == NO_ID)
        known =
            id_map_intern(&binary->decoded->kind_before, address, work_out(binary, address) + 1);
    return known - 1;
}

void decoded_code_free(struct decoded_code *code) {
    if (!code)
        return;
    for (size_t i = 0; i < code->functions.count; i++)
        VECTOR_FREE(code->functions.items[i].instructions);
    VECTOR_FREE(code->functions);
    id_map_free(&code->function_at);
    id_map_free(&code->kind_before);
    free(code);
}

#else

uint32_t instruction_before(struct binary *binary, uint64_t address) {
    (void)binary, (void)address;
    return NO_ID;
}

void decoded_code_free(struct decoded_code *code) {
    (void)code;
}

#endif
