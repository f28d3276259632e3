#include "symbols/functions.h"

#include "base/text.h"
#include "names/generated.h"
#include "names/names.h"
#include "names/regions.h"
#include "symbols/hidden_names.h"
#include "symbols/outlined.h"
#include "symbols/plt.h"

#include <inttypes.h>
#include <string.h>

text_id source_file_text(struct binary *binary, struct source_place place) {
    if (!place.file)
        return NO_TEXT;
    text_id id = id_map_find(&binary->text_of_path, (uintptr_t)place.file);
    if (id != NO_ID)
        return id;
    id = profile_take_text(binary->profile, source_path(place));
    return id_map_intern(&binary->text_of_path, (uintptr_t)place.file, id);
}

// NO_ID unless it is Numba's or Julia's. All copies of one are the same function.
static uint32_t add_compiled_function(struct binary *binary, const char *symbol) {
    char *name = numba_name(symbol) ?: julia_name(symbol);
    if (!name)
        return NO_ID;
    AUTO_FREE char *full_name = numba_full_name(symbol);
    struct function function = {.module = binary->module, .kind = KIND_FUNCTION};
    function.name = profile_take_text(binary->profile, name);
    function.full_name = full_name ? profile_text(binary->profile, full_name) : NO_TEXT;
    return profile_function(binary->profile, function);
}

static uint32_t add_function(struct binary *binary, const char *symbol, text_id file) {
    uint32_t compiled = binary->is_generated ? add_compiled_function(binary, symbol) : NO_ID;
    if (compiled != NO_ID)
        return compiled;
    char *full_name = name_demangle(symbol);
    struct function function = {.file = file, .module = binary->module, .kind = KIND_FUNCTION};
    function.name = profile_take_text(binary->profile, name_without_arguments(full_name));
    function.full_name = profile_take_text(binary->profile, full_name);
    return profile_function(binary->profile, function);
}

uint32_t function_named(struct binary *binary, const char *symbol) {
    return add_function(binary, symbol, NO_TEXT);
}

static text_id file_if_local(struct binary *binary, Dwarf_Die *entry) {
    return source_is_file_local(entry) ? source_file_text(binary, source_of_declaration(entry))
                                       : NO_TEXT;
}

// C's linkage names are internal aliases, and gcc gives none to file-local C++ functions. For these
// the symbol of the function's own code says more, unless only some units have such code.
static const char *symbol_of_entry(struct binary *binary, Dwarf_Die *entry) {
    const char *linkage_name = source_linkage_name(entry);
    if (linkage_name && text_starts_with(linkage_name, "_Z"))
        return linkage_name;
    if (source_is_header_static(entry))
        return NULL;
    uint64_t address = debug_info_own_code(binary->debug_info, entry);
    const char *own = address ? binary_symbol(binary, address).name : NULL;
    if (own)
        return own;
    return linkage_name && !text_starts_with(linkage_name, "__GI_") ? linkage_name : NULL;
}

uint32_t function_of_entry(struct binary *binary, Dwarf_Die *entry) {
    uint64_t key = (uintptr_t)debug_info_declaration(entry).addr;
    uint32_t id = id_map_find(&binary->function_of_entry, key);
    if (id != NO_ID)
        return id;
    const char *symbol = symbol_of_entry(binary, entry);
    char *name = symbol ? copy_text(symbol) : source_qualified_name(entry);
    if (!name)
        return NO_ID;
    id = add_function(binary, name, file_if_local(binary, entry));
    free(name);
    return id_map_intern(&binary->function_of_entry, key, id);
}

static text_id file_of_symbol(struct binary *binary, struct symbol symbol) {
    return profile_text(binary->profile, symbol_table_source(&binary->symbols, symbol));
}

// NO_ID if nothing tells which function holds the body.
static uint32_t holder_of_body(struct binary *binary, struct symbol body, Dwarf_Die *entry,
                               struct source_place directive) {
    Dwarf_Die holder;
    if (entry && outlined_holder_entry(entry, directive, &holder))
        return function_of_entry(binary, &holder);
    AUTO_FREE char *prefix = copy_bytes(body.name, region_holder_size(body.name));
    if (*prefix)
        return add_function(binary, prefix, NO_TEXT);
    struct symbol symbol = outlined_holder_symbol(binary, body);
    return symbol.name ? add_function(binary, symbol.name, file_of_symbol(binary, symbol)) : NO_ID;
}

// The record is the holder's but for the ends of its names, so that one gives the other.
static uint32_t function_of_body(struct binary *binary, struct symbol body, Dwarf_Die *entry) {
    struct profile *profile = binary->profile;
    struct source_place directive = {0};
    if (entry)
        directive = outlined_directive(entry, debug_info_own_code(binary->debug_info, entry));
    uint32_t holder = holder_of_body(binary, body, entry, directive);
    if (holder == NO_ID)
        return add_function(binary, body.name, file_of_symbol(binary, body));
    const char *suffix = body.name + region_holder_size(body.name);
    AUTO_FREE char *mark =
        format_text("#%lu", strtoul(suffix + strcspn(suffix, "0123456789"), NULL, 10));
    struct function function = profile->functions.items[holder];
    function.name = profile_take_text(
        profile, region_name(text_of(profile, function.name), directive.line, mark));
    if (function.full_name)
        function.full_name = profile_take_text(
            profile, region_name(text_of(profile, function.full_name), directive.line, mark));
    return profile_function(profile, function);
}

static uint32_t function_of_symbol(struct binary *binary, struct symbol symbol, Dwarf_Die *entry) {
    uint32_t id = id_map_find(&binary->function_of_symbol, symbol.index);
    if (id != NO_ID)
        return id;
    if (is_outlined_symbol(symbol.name))
        id = function_of_body(binary, symbol, entry);
    else if (entry && source_is_header_static(entry))
        id = function_of_entry(binary, entry);
    else if (entry)
        id = add_function(binary, symbol.name, file_if_local(binary, entry));
    else
        id = add_function(binary, symbol.name, file_of_symbol(binary, symbol));
    return id_map_intern(&binary->function_of_symbol, symbol.index, id);
}

static uint32_t stub_function(struct binary *binary, uint64_t address) {
    const char *target = binary->file ? plt_target(binary->file, &binary->symbols, address) : NULL;
    if (!target)
        return NO_ID;
    AUTO_FREE char *name = name_demangle(target), *stub = format_text("%s@plt", name);
    return add_function(binary, stub, NO_TEXT);
}

static uint32_t nameless_function(struct binary *binary, uint64_t address) {
    uint64_t start = binary_code_start(binary, address);
    const char *hidden = hidden_name(binary, start);
    if (hidden)
        return add_function(binary, hidden, NO_TEXT);
    char *name = format_text("%s+0x%" PRIx64, text_base_name(binary->identity.path), start);
    struct function function = {.module = binary->module, .kind = KIND_NAMELESS};
    function.name = profile_take_text(binary->profile, name);
    return profile_function(binary->profile, function);
}

uint32_t function_at(struct binary *binary, uint64_t address, Dwarf_Die *entry) {
    struct symbol symbol = binary_symbol(binary, address);
    if (symbol.name)
        return function_of_symbol(binary, symbol, entry);
    uint32_t id = entry ? function_of_entry(binary, entry) : stub_function(binary, address);
    return id != NO_ID ? id : nameless_function(binary, address);
}
