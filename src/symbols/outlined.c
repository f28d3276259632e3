#include "symbols/outlined.h"

#include "names/regions.h"
#include "symbols/arch/processor.h"
#include "symbols/plt.h"

#include <dwarf.h>
#include <string.h>

enum {
    DEEPEST_SCOPE = 32,
    MOST_SYMBOLS_BACK = 256
};

struct source_place outlined_directive(Dwarf_Die *body, uint64_t start) {
    Dwarf_Die unit;
    Dwarf_Lines *lines;
    size_t count;
    if (!dwarf_diecu(body, &unit, NULL, NULL) || dwarf_getsrclines(&unit, &lines, &count))
        return (struct source_place){0};
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        bool ends;
        int line;
        if (!dwarf_lineaddr(row, &address) && address == start &&
            !dwarf_lineendsequence(row, &ends) && !ends && !dwarf_lineno(row, &line) && line > 0)
            return (struct source_place){dwarf_linesrc(row, NULL, NULL), NULL, (unsigned)line};
    }
    return (struct source_place){0};
}

static bool may_hold(Dwarf_Die *entry) {
    const char *name = dwarf_tag(entry) == DW_TAG_subprogram ? dwarf_diename(entry) : NULL;
    return name && *name != '.' && !is_outlined_symbol(name);
}

// gcc describes a body inside its holder.
static bool find_enclosing(Dwarf_Die *body, Dwarf_Die *holder) {
    Dwarf_Die declared = debug_info_declaration(body);
    AUTO_FREE Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declared, &scopes);
    for (int i = 1; i < count; i++)
        if (may_hold(&scopes[i])) {
            *holder = scopes[i];
            return true;
        }
    return false;
}

struct search {
    struct source_place directive;
    unsigned line; // of the best so far
    Dwarf_Die best;
};

// The last function that is defined before the directive. A lambda has mostly ended by then.
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void find_preceding(struct search *search, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die entry;
    if (depth > DEEPEST_SCOPE || dwarf_child(parent, &entry))
        return;
    do {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_namespace || tag == DW_TAG_module)
            find_preceding(search, &entry, depth + 1);
        if (!may_hold(&entry) || dwarf_hasattr(&entry, DW_AT_declaration) ||
            !strcmp(dwarf_diename(&entry), "operator()"))
            continue;
        struct source_place place = source_of_declaration(&entry);
        if (place.file && place.line > search->line && place.line <= search->directive.line &&
            !strcmp(place.file, search->directive.file)) {
            search->line = place.line;
            search->best = entry;
        }
    } while (!dwarf_siblingof(&entry, &entry));
}

bool outlined_holder_entry(Dwarf_Die *body, struct source_place directive, Dwarf_Die *holder) {
    if (find_enclosing(body, holder))
        return true;
    struct search search = {.directive = directive};
    Dwarf_Die unit;
    const char *name = dwarf_diename(body);
    bool names_holder = name && region_holder_size(name);
    if (directive.file && !names_holder && dwarf_diecu(body, &unit, NULL, NULL))
        find_preceding(&search, &unit, 0);
    *holder = search.best;
    return search.line > 0;
}

// NULL unless the file has them all.
static const uint8_t *code_at(const struct binary *binary, uint64_t address, uint64_t count) {
    GElf_Shdr section;
    size_t size = 0;
    const char *bytes = binary->file ? elf_rawfile(binary->file->elf, &size) : NULL;
    if (!bytes || !elf_file_section_at(binary->file, address, &section))
        return NULL;
    uint64_t offset = section.sh_offset + (address - section.sh_addr);
    return offset <= size && count <= size - offset ? (const uint8_t *)bytes + offset : NULL;
}

uint64_t direct_callee(struct binary *binary, uint64_t call) {
    const struct processor *processor = binary->file ? processor_of(binary->file->elf) : NULL;
    if (!processor)
        return 0;
    uint64_t size = processor->direct_call_size, start = call + 1 - size;
    const uint8_t *bytes = code_at(binary, start, size);
    uint64_t target = bytes ? processor->call_target((struct code_span){bytes, size, start}) : 0;
    bool is_own = target && code_at(binary, target, 1) &&
                  binary_code_start(binary, target) == target &&
                  !plt_target(binary->file, &binary->symbols, target);
    return is_own ? target : 0;
}

static bool takes_address(struct binary *binary, GElf_Sym function, uint64_t address) {
    const struct processor *processor = processor_of(binary->file->elf);
    const uint8_t *bytes = code_at(binary, function.st_value, function.st_size);
    return processor && bytes &&
           processor->takes_address((struct code_span){bytes, function.st_size, function.st_value},
                                    address);
}

struct symbol outlined_holder_symbol(struct binary *binary, struct symbol body) {
    uint64_t wanted = body.entry.st_value, address = wanted;
    for (int i = 0; binary->file && address && i < MOST_SYMBOLS_BACK; i++) {
        const struct range *before = ranges_before(&binary->symbols.code, address - 1);
        if (!before)
            break;
        address = before->start;
        struct symbol symbol = symbol_table_find(&binary->symbols, address);
        if (!symbol.name || !takes_address(binary, symbol.entry, wanted))
            continue;
        if (!is_outlined_symbol(symbol.name))
            return symbol;
        wanted = address;
    }
    return (struct symbol){0};
}
