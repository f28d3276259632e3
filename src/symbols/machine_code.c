// Instructions are not decoded in order: every byte is tried as the start of one. That finds calls
// and jumps that are not there, but misses none, so it errs towards trusting the binary.
#include "symbols/machine_code.h"

#include "base/id_map.h"
#include "symbols/function_bounds.h"

#include <string.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb,
    INDIRECT = 0xff, // with one of the next two in the middle bits of its second byte
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    DIRECT_SIZE = 5,
    LONGEST_INDIRECT = 7,
    MOST_FOLLOWED = 64, // functions; a search that grows past it has no answer
};

struct machine_code {
    struct elf_file *file;
    const uint8_t *bytes;
    VECTOR(GElf_Phdr) segments; // of code, wholly within the file
    struct ranges functions;    // by ELF address
    bool functions_read;
    struct id_map leads; // answers so far
};

struct machine_code *machine_code_open(const char *path) {
    struct error error;
    struct elf_file *file = elf_file_open(path, &error);
    GElf_Ehdr header;
    size_t size = 0;
    const char *bytes = file ? elf_rawfile(file->elf, &size) : NULL;
    if (!bytes || !gelf_getehdr(file->elf, &header) || header.e_machine != EM_X86_64) {
        elf_file_close(file);
        return NULL;
    }
    struct machine_code *code = allocate(1, sizeof *code);
    *code = (struct machine_code){.file = file, .bytes = (const uint8_t *)bytes};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            VECTOR_PUSH(code->segments, segment);
    return code;
}

void machine_code_close(struct machine_code *code) {
    if (!code)
        return;
    elf_file_close(code->file);
    VECTOR_FREE(code->segments);
    ranges_free(&code->functions);
    id_map_free(&code->leads);
    free(code);
}

// NULL unless all `size` bytes are code.
static const uint8_t *bytes_at(const struct machine_code *code, uint64_t address, uint64_t size) {
    for (size_t i = 0; i < code->segments.count; i++) {
        const GElf_Phdr *segment = &code->segments.items[i];
        if (size <= segment->p_filesz && address - segment->p_vaddr <= segment->p_filesz - size)
            return code->bytes + segment->p_offset + (address - segment->p_vaddr);
    }
    return NULL;
}

// 0 where there is no code. A call may be the last instruction, so a segment's end counts.
static uint64_t address_of(const struct machine_code *code, uint64_t offset) {
    for (size_t i = 0; i < code->segments.count; i++) {
        const GElf_Phdr *segment = &code->segments.items[i];
        if (offset - segment->p_offset <= segment->p_filesz)
            return offset - segment->p_offset + segment->p_vaddr;
    }
    return 0;
}

static const struct range *function_around(struct machine_code *code, uint64_t address) {
    if (!code->functions_read)
        function_bounds_read(code->file, &code->functions);
    code->functions_read = true;
    return ranges_find(&code->functions, address);
}

static uint64_t target_of(const uint8_t *instruction, uint64_t address) {
    int32_t distance;
    memcpy(&distance, instruction + 1, sizeof distance);
    return address + DIRECT_SIZE + (uint64_t)(int64_t)distance;
}

// Where the direct call that returns to this address goes; 0 if there is none.
static uint64_t callee_before(const struct machine_code *code, uint64_t address) {
    const uint8_t *call = bytes_at(code, address - DIRECT_SIZE, DIRECT_SIZE);
    uint64_t target = call && *call == CALL ? target_of(call, address - DIRECT_SIZE) : 0;
    return target && bytes_at(code, target, 1) ? target : 0;
}

static bool is_indirect(const uint8_t *bytes, int operation) {
    return bytes[0] == INDIRECT && (bytes[1] >> 3 & 7) == operation;
}

static bool is_indirect_call_of_size(const uint8_t *bytes, size_t size) {
    int mode = bytes[1] >> 6, base = bytes[1] & 7;
    bool has_index = mode != 3 && base == 4;
    if (has_index && size > 2)
        base = bytes[2] & 7;
    size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    return is_indirect(bytes, INDIRECT_CALL) && size == 2U + has_index + displacement;
}

static bool is_signal_return(const struct machine_code *code, uint64_t address) {
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05};
    const uint8_t *bytes = bytes_at(code, address, sizeof sigreturn);
    return bytes && !memcmp(bytes, sigreturn, sizeof sigreturn);
}

enum code_site machine_code_site(const struct machine_code *code, uint64_t offset) {
    enum {
        TO_SYSTEM_CALL = 7
    };
    uint64_t address = address_of(code, offset);
    if (!address)
        return SITE_NO_CODE;
    if (is_signal_return(code, address) || is_signal_return(code, address - TO_SYSTEM_CALL))
        return SITE_SIGNAL_RETURN;
    if (callee_before(code, address))
        return SITE_AFTER_CALL;
    for (size_t size = 2; size <= LONGEST_INDIRECT; size++) {
        const uint8_t *bytes = bytes_at(code, address - size, size);
        if (bytes && is_indirect_call_of_size(bytes, size))
            return SITE_AFTER_CALL;
    }
    return SITE_OTHER;
}

bool machine_code_starts_function(struct machine_code *code, uint64_t offset) {
    uint64_t address = address_of(code, offset);
    const struct range *function = function_around(code, address);
    return function && function->start == address;
}

// The functions that a call may run without leaving a frame of its own on the stack.
struct search {
    struct machine_code *code;
    struct followed {
        const struct range *function;
        bool under_frame_pointer;
    } found[MOST_FOLLOWED];
    size_t count;
    bool met_frame_pointer;
};

// False if the search cannot go on.
static bool follow(struct search *search, uint64_t target, bool under_frame_pointer) {
    if (!bytes_at(search->code, target, 1))
        return true;
    const struct range *function = function_around(search->code, target);
    for (size_t i = 0; i < search->count; i++)
        if (search->found[i].function == function &&
            search->found[i].under_frame_pointer >= under_frame_pointer)
            return true;
    if (!function || search->count == MOST_FOLLOWED)
        return false;
    search->found[search->count++] = (struct followed){function, under_frame_pointer};
    return true;
}

// Where the function's code goes on after `mov %rsp, %rbp`; 0 if it keeps no frame pointer.
static uint64_t after_frame_setup(const struct machine_code *code, const struct range *function) {
    static const uint8_t setup[] = {0x48, 0x89, 0xe5};
    uint64_t size = function->end - function->start;
    const uint8_t *bytes = bytes_at(code, function->start, size);
    const uint8_t *found = bytes ? memmem(bytes, size, setup, sizeof setup) : NULL;
    return found ? function->start + (uint64_t)(found - bytes) + sizeof setup : 0;
}

static bool has_own_frame(struct machine_code *code, uint64_t address) {
    enum {
        POP_FRAME = 0x5d,
        LEAVE = 0xc9,
        RETURN = 0xc3
    };
    const struct range *function = function_around(code, address);
    uint64_t body = function ? after_frame_setup(code, function) : 0;
    const uint8_t *near = bytes_at(code, address - 1, 2);
    return body && address >= body && near && near[0] != POP_FRAME && near[0] != LEAVE &&
           near[1] != RETURN;
}

// A tail call leaves no frame. Nor does an ordinary one, if the stack was walked by frame pointers
// and the callee keeps none. False if the function may go where its code does not show.
static bool follow_branches(struct search *search, struct followed from) {
    uint64_t start = from.function->start, size = from.function->end - start;
    const uint8_t *bytes = bytes_at(search->code, start, size);
    if (!bytes)
        return false;
    bool framed = from.under_frame_pointer || after_frame_setup(search->code, from.function);
    search->met_frame_pointer |= framed;
    for (uint64_t i = 0; i + 2 <= size; i++) {
        const uint8_t *at = bytes + i;
        if (is_indirect(at, INDIRECT_JUMP) || (framed && is_indirect(at, INDIRECT_CALL)))
            return false;
        bool is_conditional = i && at[-1] == 0x0f && *at >> 4 == 8;
        uint64_t target = 0, nearby = start + i + 2 + (uint64_t)(int64_t)(int8_t)at[1];
        if (i + DIRECT_SIZE <= size && (*at == JUMP || is_conditional || (framed && *at == CALL)))
            target = target_of(at, start + i);
        else if ((*at == SHORT_JUMP || *at >> 4 == 7) && nearby - start >= size) {
            const struct range *neighbour = function_around(search->code, nearby);
            target = neighbour && neighbour->start == nearby ? nearby : 0;
        }
        if (target && !follow(search, target, framed))
            return false;
    }
    return true;
}

static bool may_run(struct machine_code *code, uint64_t callee, uint64_t address) {
    struct search search = {.code = code};
    if (!follow(&search, callee, false))
        return true;
    for (size_t i = 0; i < search.count; i++) {
        const struct range *function = search.found[i].function;
        if ((function->start <= address && address <= function->end) ||
            !follow_branches(&search, search.found[i]))
            return true;
    }
    // To a walk by frame pointers, a signal handler without a frame is part of what it interrupted.
    return search.met_frame_pointer && !has_own_frame(code, address);
}

bool machine_code_may_lead(struct machine_code *code, uint64_t site, uint64_t inner) {
    uint64_t key = id_pair((uint32_t)site, (uint32_t)inner);
    uint32_t known = id_map_find(&code->leads, key);
    if (known != NO_ID)
        return known;
    uint64_t callee = callee_before(code, address_of(code, site));
    return id_map_intern(&code->leads, key,
                         !callee || may_run(code, callee, address_of(code, inner)));
}
