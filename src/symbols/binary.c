#include "symbols/binary.h"

#include "symbols/debug_file.h"
#include "symbols/function_bounds.h"
#include "symbols/instructions.h"

#include <string.h>

struct binary *binary_new(struct profile *profile, struct binary_identity identity) {
    struct binary *binary = allocate(1, sizeof *binary);
    *binary = (struct binary){.profile = profile, .identity = identity, .module = NO_ID};
    binary->identity.path = copy_text(identity.path);
    binary->identity.build_id = copy_text(identity.build_id);
    return binary;
}

void binary_free(struct binary *binary) {
    id_map_free(&binary->chain_of_address);
    id_map_free(&binary->function_of_symbol);
    id_map_free(&binary->function_of_entry);
    id_map_free(&binary->text_of_path);
    decoded_code_free(binary->decoded);
    ranges_free(&binary->bounds);
    symbol_table_free(&binary->symbols);
    debug_info_free(binary->debug_info);
    elf_file_close(binary->embedded);
    elf_file_close(binary->debug_file);
    elf_file_close(binary->file);
    free((char *)binary->identity.path);
    free((char *)binary->identity.build_id);
    free(binary);
}

static bool is_vdso(const struct binary *binary) {
    return !strcmp(binary->identity.path, "[vdso]");
}

static bool is_unchanged(const struct binary *binary) {
    const struct binary_identity *seen = &binary->identity;
    if (seen->is_rebuilt)
        return false;
    if (*seen->build_id || is_vdso(binary))
        return !strcmp(seen->build_id, binary->file->build_id);
    return (!seen->size || seen->size == binary->file->size) &&
           (!seen->modified_ns || seen->modified_ns == binary->file->modified_ns);
}

static const char *build_id_of(const struct binary *binary) {
    return binary->file ? binary->file->build_id : binary->identity.build_id;
}

static void open_debug_information(struct binary *binary) {
    binary->debug_info = debug_info_open(binary->file);
    if (binary->debug_info)
        return;
    binary->debug_file = debug_file_by_build_id(build_id_of(binary));
    if (!binary->debug_file && binary->file)
        binary->debug_file = debug_file_by_link(binary->file);
    binary->debug_info = debug_info_open(binary->debug_file);
}

static void warn_of_lost_names(const struct binary *binary, enum module_symbols state,
                               const struct error *error) {
    const char *path = binary->identity.path;
    if (state == SYMBOLS_MISSING)
        profile_warn(binary->profile, "%s cannot be read (%s), so its functions have no names.",
                     path, error->message);
    else if (state == SYMBOLS_CHANGED && is_vdso(binary) && !*binary->identity.build_id)
        profile_warn(binary->profile,
                     "The profile does not say which vDSO ran, so its functions have no names.");
    else if (state == SYMBOLS_CHANGED && is_vdso(binary))
        profile_warn(
            binary->profile,
            "The run's vDSO does not match this kernel's, so its functions have no names.");
    else if (state == SYMBOLS_CHANGED && !binary->identity.is_rebuilt)
        profile_warn(binary->profile,
                     "%s was rebuilt or replaced after the run, so its functions have no names.",
                     path);
}

// False when there are only the exported ones.
static bool read_all_symbols(struct binary *binary) {
    if (symbol_table_read(&binary->symbols, binary->debug_file, SHT_SYMTAB) ||
        symbol_table_read(&binary->symbols, binary->file, SHT_SYMTAB))
        return true;
    symbol_table_read(&binary->symbols, binary->file, SHT_DYNSYM);
    binary->embedded = binary->file ? elf_file_embedded(binary->file) : NULL;
    return symbol_table_read(&binary->symbols, binary->embedded, SHT_SYMTAB); // holds the others
}

// A link may be named after an interface, as libcblas.so is, and not after the code behind it.
static void take_real_path(struct binary *binary) {
    char *real = binary->file && !is_vdso(binary) ? realpath(binary->identity.path, NULL) : NULL;
    if (real) {
        free((char *)binary->identity.path);
        binary->identity.path = real;
    }
}

static bool is_julia_image(const char *path) {
    return strstr(path, "/julia/sys.so") || strstr(path, "/compiled/v1.");
}

void binary_load(struct binary *binary) {
    if (binary->module != NO_ID)
        return;
    struct error error;
    binary->file =
        is_vdso(binary) ? elf_file_own_vdso(&error) : elf_file_open(binary->identity.path, &error);
    struct module module = {.symbols = binary->file ? SYMBOLS_PARTIAL : SYMBOLS_MISSING};
    if (binary->file && !is_unchanged(binary)) {
        module.symbols = SYMBOLS_CHANGED;
        elf_file_close(binary->file);
        binary->file = NULL;
    }
    take_real_path(binary);
    binary->is_generated = is_julia_image(binary->identity.path);
    open_debug_information(binary);
    if (read_all_symbols(binary) || binary->debug_info)
        module.symbols = SYMBOLS_FOUND;
    warn_of_lost_names(binary, module.symbols, &error);
    module.path = profile_text(binary->profile, binary->identity.path);
    module.build_id = profile_text(binary->profile, build_id_of(binary));
    binary->module = profile_module(binary->profile, module);
}

const struct range *binary_unwind_entry(struct binary *binary, uint64_t address) {
    if (binary->file && !binary->bounds_read)
        function_bounds_read(binary->file, &binary->bounds);
    binary->bounds_read = true;
    return ranges_find(&binary->bounds, address);
}

static uint64_t after_last_range(const struct ranges *ranges, uint64_t address, uint64_t start) {
    const struct range *last = ranges_before(ranges, address);
    return last && last->reach > start && last->reach <= address ? last->reach : start;
}

uint64_t binary_code_start(struct binary *binary, uint64_t address) {
    if (!binary->file)
        return address;
    const struct range *function = binary_unwind_entry(binary, address);
    if (function)
        return function->start;
    GElf_Shdr section;
    uint64_t start = elf_file_section_at(binary->file, address, &section) ? section.sh_addr : 0;
    start = after_last_range(&binary->bounds, address, start);
    // Code after a symbol without a size starts at that symbol, though it may not belong to it.
    const struct range *last = ranges_before(&binary->symbols.code, address);
    if (last && last->start >= start &&
        !symbol_table_find(&binary->symbols, last->start).entry.st_size)
        return last->start;
    return after_last_range(&binary->symbols.code, address, start);
}

struct symbol binary_symbol(struct binary *binary, uint64_t address) {
    struct symbol symbol = symbol_table_find(&binary->symbols, address);
    const struct range *function = symbol.name ? NULL : binary_unwind_entry(binary, address);
    if (!function)
        return symbol;
    struct symbol first = symbol_table_find(&binary->symbols, function->start);
    return first.entry.st_size ? symbol : first;
}
