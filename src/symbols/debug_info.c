#include "symbols/debug_info.h"

#include "base/id_map.h"
#include "symbols/debug_file.h"
#include "symbols/debug_sections.h"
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
    VECTOR(struct scope *) scopes;
    struct ranges code; // values index the scopes
};

struct debug_info {
    Dwarf *dwarf, *shared;
    struct elf_file *shared_file;
    struct ranges code;          // values are the offsets of the units' entries
    bool code_is_exact;          // it comes from every unit, and not from their list
    struct id_map unit_at;       // from such an offset to an index into units
    VECTOR(struct unit *) units; // those searched so far
    struct id_map own_code_of;   // from a declaration to an index into own_code
    VECTOR(uint64_t) own_code;
};

static Dwarf *begin_dwarf(struct elf_file *file) {
    debug_sections_prepare(file);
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

// The quick way, which reads no unit. The list may leave some out: clang does not add to it.
static void index_listed_units(struct debug_info *info) {
    Dwarf_Aranges *list;
    Dwarf_Addr start;
    Dwarf_Word size;
    Dwarf_Off offset;
    size_t count;
    if (dwarf_getaranges(info->dwarf, &list, &count))
        return;
    for (size_t i = 0; i < count; i++)
        if (!dwarf_getarangeinfo(dwarf_onearange(list, i), &start, &size, &offset) && start)
            ranges_add(&info->code, start, start + size, offset);
    ranges_sort(&info->code);
}

static void index_all_units(struct debug_info *info) {
    Dwarf_Die die;
    ranges_free(&info->code);
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL);)
        if (die.addr)
            add_ranges(&info->code, &die, dwarf_dieoffset(&die));
    ranges_sort(&info->code);
    info->code_is_exact = true;
}

struct debug_info *debug_info_open(struct elf_file *file) {
    Dwarf *dwarf = file ? begin_dwarf(file) : NULL;
    if (!dwarf)
        return NULL;
    struct debug_info *info = allocate(1, sizeof *info);
    info->dwarf = dwarf;
    if (attach_shared_file(info, file)) {
        index_listed_units(info);
        if (!info->code.all.count)
            index_all_units(info);
    }
    if (info->code.all.count)
        return info;
    debug_info_free(info);
    return NULL;
}

void debug_info_free(struct debug_info *info) {
    if (!info)
        return;
    for (size_t i = 0; i < info->units.count; i++) {
        struct unit *unit = info->units.items[i];
        for (size_t scope = 0; scope < unit->scopes.count; scope++)
            free(unit->scopes.items[scope]);
        VECTOR_FREE(unit->scopes);
        ranges_free(&unit->code);
        free(unit);
    }
    VECTOR_FREE(info->units);
    VECTOR_FREE(info->own_code);
    id_map_free(&info->unit_at);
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

static bool find_unit_entry(struct debug_info *info, uint64_t address, Dwarf_Die *entry) {
    const struct range *range = ranges_find(&info->code, address);
    return range && dwarf_offdie(info->dwarf, range->value, entry) &&
           (info->code_is_exact || dwarf_haspc(entry, address) > 0);
}

// NULL if no unit covers the address.
static struct unit *unit_holding(struct debug_info *info, uint64_t address) {
    Dwarf_Die entry;
    while (!find_unit_entry(info, address, &entry)) {
        if (info->code_is_exact)
            return NULL;
        index_all_units(info);
    }
    uint32_t id =
        id_map_intern(&info->unit_at, dwarf_dieoffset(&entry), (uint32_t)info->units.count);
    if (id == info->units.count) {
        struct unit *unit = allocate(1, sizeof *unit);
        unit->die = entry;
        index_children(info, unit, &unit->die, NULL, 0);
        ranges_sort(&unit->code);
        VECTOR_PUSH(info->units, unit);
    }
    return info->units.items[id];
}

struct code_place debug_info_find(struct debug_info *info, uint64_t address) {
    struct unit *unit = unit_holding(info, address);
    if (!unit)
        return (struct code_place){0};
    struct code_place place = {.unit = &unit->die};
    for (const struct range *range = ranges_find(&unit->code, address); range;
         range = ranges_next(&unit->code, range, address)) {
        const struct scope *scope = unit->scopes.items[range->value];
        if (!place.scope || scope->depth > place.scope->depth)
            place.scope = scope;
    }
    return place;
}
