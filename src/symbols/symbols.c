#include "symbols/symbols.h"

#include "base/buffer.h"
#include "names/regions.h"
#include "symbols/functions.h"
#include "symbols/outlined.h"
#include "symbols/python_scopes.h"

#include <dwarf.h>
#include <inttypes.h>

struct symbolizer {
    struct profile *profile;
    struct dictionary identities; // ids index the binaries
    VECTOR(struct binary *) binaries;
    VECTOR(uint32_t) chains; // each is a count, and then that many frames
    uint32_t unknown_code;
    struct python_scopes python;
};

struct symbolizer *symbolizer_new(struct profile *profile) {
    struct symbolizer *symbolizer = allocate(1, sizeof *symbolizer);
    symbolizer->profile = profile;
    symbolizer->unknown_code = NO_ID;
    return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer) {
    if (!symbolizer)
        return;
    for (size_t i = 0; i < symbolizer->binaries.count; i++)
        binary_free(symbolizer->binaries.items[i]);
    VECTOR_FREE(symbolizer->binaries);
    VECTOR_FREE(symbolizer->chains);
    dictionary_free(&symbolizer->identities);
    python_scopes_free(&symbolizer->python);
    free(symbolizer);
}

struct binary *symbolizer_open(struct symbolizer *symbolizer, struct binary_identity identity) {
    if (identity.build_id && *identity.build_id)
        identity.size = identity.modified_ns = 0;
    else
        identity.build_id = "";
    AUTO(buffer_free) struct buffer key = {0};
    buffer_printf(&key, "%d %" PRIu64 " %" PRIu64 " %s %s", identity.is_rebuilt, identity.size,
                  identity.modified_ns, identity.build_id, identity.path);
    uint32_t id = dictionary_intern(&symbolizer->identities, key.data, key.size);
    if (id == symbolizer->binaries.count)
        VECTOR_PUSH(symbolizer->binaries, binary_new(symbolizer->profile, identity));
    return symbolizer->binaries.items[id];
}

static void push_frame(struct symbolizer *symbolizer, struct binary *binary, uint32_t function,
                       struct source_place place, uint32_t flags) {
    struct frame frame = {function, source_file_text(binary, place), place.line, flags};
    VECTOR_PUSH(symbolizer->chains, profile_frame(symbolizer->profile, frame));
}

// gcc describes a function that it split in two as inlined into itself, at its own first line.
static bool is_split_piece(struct scope inlined, struct source_place call) {
    Dwarf_Die caller = inlined.caller->die;
    return debug_info_declaration(&inlined.die).addr == debug_info_declaration(&caller).addr &&
           (!call.line || call.line == source_of_declaration(&inlined.die).line);
}

// Julia inlines even "+" from its own library, whose files alone have no folder.
static bool is_from_julia_itself(struct code_place code, struct source_place place) {
    return dwarf_srclang(code.unit) == DW_LANG_Julia && (!place.file || *place.file != '/');
}

static void push_frames_innermost_first(struct symbolizer *symbolizer, struct binary *binary,
                                        uint64_t address) {
    struct code_place code = {0};
    struct source_place place = {0};
    if (binary->debug_info)
        code = debug_info_find(binary->debug_info, address);
    if (code.unit)
        place = source_of_address(code.unit, address);
    const struct scope *scope = code.scope;
    for (; scope && scope->caller; scope = scope->caller) {
        Dwarf_Die entry = scope->die;
        struct source_place call = source_of_call(&entry);
        const char *name = dwarf_diename(&entry); // Clang wraps one OpenMP body in another
        if (is_split_piece(*scope, call) || (name && is_outlined_symbol(name)))
            continue;
        uint32_t function = function_of_entry(binary, &entry);
        if (function != NO_ID && !is_from_julia_itself(code, place))
            push_frame(symbolizer, binary, function, place, FRAME_INLINED);
        place = call;
    }
    Dwarf_Die entry = scope ? scope->die : (Dwarf_Die){0};
    push_frame(symbolizer, binary, function_at(binary, address, scope ? &entry : NULL), place, 0);
}

static uint32_t add_chain(struct symbolizer *symbolizer, struct binary *binary, uint64_t address) {
    size_t start = symbolizer->chains.count;
    VECTOR_PUSH(symbolizer->chains, 0);
    binary_load(binary);
    push_frames_innermost_first(symbolizer, binary, address);
    uint32_t *chain = symbolizer->chains.items + start;
    chain[0] = (uint32_t)(symbolizer->chains.count - start - 1);
    for (size_t inner = 1, outer = chain[0]; inner < outer; inner++, outer--) {
        uint32_t frame = chain[inner];
        chain[inner] = chain[outer];
        chain[outer] = frame;
    }
    return id_map_intern(&binary->chain_of_address, address, (uint32_t)start);
}

struct frame_chain symbolizer_resolve(struct symbolizer *symbolizer, struct binary *binary,
                                      uint64_t address) {
    if (!binary) {
        if (symbolizer->unknown_code == NO_ID)
            symbolizer->unknown_code =
                profile_named_frame(symbolizer->profile, KIND_NAMELESS, "[unknown code]");
        return (struct frame_chain){&symbolizer->unknown_code, 1};
    }
    uint32_t start = id_map_find(&binary->chain_of_address, address);
    if (start == NO_ID)
        start = add_chain(symbolizer, binary, address);
    const uint32_t *chain = symbolizer->chains.items + start;
    return (struct frame_chain){chain + 1, chain[0]};
}

char *symbolizer_python_name(struct symbolizer *symbolizer, const char *path, uint32_t first_line,
                             const char *name) {
    return python_qualified_name(&symbolizer->python, path, first_line, name);
}

uint64_t symbolizer_callee(struct binary *binary, uint64_t call) {
    binary_load(binary);
    return direct_callee(binary, call);
}

bool symbolizer_code_address(struct binary *binary, uint64_t offset, uint64_t *address) {
    binary_load(binary);
    GElf_Phdr segment;
    for (int i = 0; binary->file && gelf_getphdr(binary->file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset - segment.p_offset < segment.p_filesz) {
            *address = offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    return false;
}
