#include "symbols/debug_info.h"

#include "base/id_map.h"
#include "symbols/debug_file.h"
#include "symbols/ranges.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

enum {
    DEEPEST_ENTRY = 1000,
    LONGEST_REFERENCE_CHAIN = 16
};

struct unit {
    Dwarf_Die die;
    bool indexed;
    VECTOR(struct scope *) scopes;
    struct ranges code; // values index the scopes
};

struct debug_info {
    Dwarf *dwarf, *shared;
    struct elf_file *shared_file;
    VECTOR(struct unit) units;
    struct ranges code;        // values index the units
    struct id_map own_code_of; // from a declaration to an index into own_code
    VECTOR(uint64_t) own_code;
};

// libdw inflates every compressed section that it knows, wanted or not.
static Dwarf *begin_dwarf(const struct elf_file *file) {
    static const char *const unwanted[] = {".debug_loc",     ".debug_loclists", ".debug_aranges",
                                           ".debug_macro",   ".debug_macinfo",  ".debug_frame",
                                           ".debug_pubnames"};
    for (size_t i = 0; i < COUNT_OF(unwanted); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, unwanted[i], &header);
        if (section && (header.sh_flags & SHF_COMPRESSED)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header); // the mapping is private
        }
    }
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

// Left to itself, libdw would take any file of the right name.
static bool attach_shared_file(struct debug_info *info, const struct elf_file *file) {
    const char *name;
    const void *id;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &id);
    if (id_size <= 0)
        return id_size == 0;
    char *build_id = build_id_text(id, (size_t)id_size);
    info->shared_file = debug_file_shared(file, name, build_id);
    free(build_id);
    info->shared = info->shared_file ? begin_dwarf(info->shared_file) : NULL;
    if (info->shared)
        dwarf_setalt(info->dwarf, info->shared);
    return info->shared != NULL;
}

// Returns the start of the first range, or 0. Linkers move the code that they discard to 0.
static uint64_t add_ranges(struct ranges *ranges, Dwarf_Die *die, size_t value) {
    Dwarf_Addr base, start, end, first = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start && start < end) {
            ranges_add(ranges, start, end, value);
            first = first ? first : start;
        }
    return first;
}

// From the units themselves, since clang writes no .debug_aranges.
static void index_units(struct debug_info *info) {
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL);)
        if (die.addr && add_ranges(&info->code, &die, info->units.count))
            VECTOR_PUSH(info->units, (struct unit){.die = die});
    ranges_sort(&info->code);
}

struct debug_info *debug_info_open(const struct elf_file *file) {
    Dwarf *dwarf = file ? begin_dwarf(file) : NULL;
    if (!dwarf)
        return NULL;
    struct debug_info *info = allocate(1, sizeof *info);
    info->dwarf = dwarf;
    if (attach_shared_file(info, file))
        index_units(info);
    if (info->units.count)
        return info;
    debug_info_free(info);
    return NULL;
}

void debug_info_free(struct debug_info *info) {
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        struct unit *unit = &info->units.items[i];
        for (size_t scope = 0; scope < unit->scopes.count; scope++)
            free(unit->scopes.items[scope]);
        VECTOR_FREE(unit->scopes);
        ranges_free(&unit->code);
    }
    VECTOR_FREE(info->units);
    VECTOR_FREE(info->own_code);
    id_map_free(&info->own_code_of);
    ranges_free(&info->code);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared);
    elf_file_close(info->shared_file);
    free(info);
}

Dwarf_Die debug_info_declaration(Dwarf_Die *function) {
    Dwarf_Die die = *function, next;
    Dwarf_Attribute link;
    for (int i = 0; i < LONGEST_REFERENCE_CHAIN; i++, die = next)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &next))
            break;
    return die;
}

uint64_t debug_info_own_code(const struct debug_info *info, Dwarf_Die *function) {
    uint32_t id = id_map_find(&info->own_code_of, (uintptr_t)debug_info_declaration(function).addr);
    return id == NO_ID ? 0 : info->own_code.items[id];
}

// NULL if the entry has no code.
static const struct scope *add_scope(struct debug_info *info, struct unit *unit, Dwarf_Die *die,
                                     const struct scope *caller) {
    uint64_t address = add_ranges(&unit->code, die, unit->scopes.count);
    if (!address)
        return NULL;
    struct scope *scope = allocate(1, sizeof *scope);
    *scope = (struct scope){*die, caller, caller ? caller->depth + 1 : 0};
    VECTOR_PUSH(unit->scopes, scope);
    if (!caller) {
        id_map_intern(&info->own_code_of, (uintptr_t)debug_info_declaration(die).addr,
                      (uint32_t)info->own_code.count);
        VECTOR_PUSH(info->own_code, address);
    }
    return scope;
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded
static void index_children(struct debug_info *info, struct unit *unit, Dwarf_Die *parent,
                           const struct scope *holder, unsigned depth) {
    Dwarf_Die die;
    if (depth > DEEPEST_ENTRY || dwarf_child(parent, &die))
        return;
    do {
        const struct scope *inner = holder;
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram:
            inner = add_scope(info, unit, &die, NULL);
            break;
        case DW_TAG_inlined_subroutine:
            inner = holder ? add_scope(info, unit, &die, holder) : NULL;
            inner = inner ? inner : holder;
            break;
        case DW_TAG_lexical_block:
        case DW_TAG_try_block:
        case DW_TAG_catch_block:
        case DW_TAG_namespace:
        case DW_TAG_module:
        case DW_TAG_class_type:
        case DW_TAG_structure_type:
        case DW_TAG_union_type:
            break;
        default:
            continue;
        }
        index_children(info, unit, &die, inner, depth + 1);
    } while (!dwarf_siblingof(&die, &die));
}

struct code_place debug_info_find(struct debug_info *info, uint64_t address) {
    const struct range *range = ranges_find(&info->code, address);
    if (!range)
        return (struct code_place){0};
    struct unit *unit = &info->units.items[range->value];
    if (!unit->indexed) {
        index_children(info, unit, &unit->die, NULL, 0);
        ranges_sort(&unit->code);
        unit->indexed = true;
    }
    struct code_place place = {.unit = &unit->die};
    for (range = ranges_find(&unit->code, address); range;
         range = ranges_next(&unit->code, range, address)) {
        const struct scope *scope = unit->scopes.items[range->value];
        if (!place.scope || scope->depth > place.scope->depth)
            place.scope = scope;
    }
    return place;
}
