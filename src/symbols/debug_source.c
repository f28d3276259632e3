#include "symbols/debug_source.h"

#include "base/text.h"
#include "symbols/debug_info.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

struct source_place source_of_address(Dwarf_Die *unit, uint64_t address) {
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line;
    if (!row || dwarf_lineno(row, &line) || line < 0)
        return (struct source_place){0};
    return (struct source_place){dwarf_linesrc(row, NULL, NULL),
                                 text_attribute(unit, DW_AT_comp_dir), (unsigned)line};
}

// A file's number belongs to the unit that holds the attribute, which under LTO is not the code's.
static struct source_place place_from(Dwarf_Die *die, unsigned file_name, unsigned line_name) {
    struct source_place place = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (!dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &number))
        place.line = (unsigned)number;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &number) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!number && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
        return place;
    place.file = dwarf_filesrc(files, number, NULL, NULL);
    place.directory = text_attribute(&unit, DW_AT_comp_dir);
    return place;
}

struct source_place source_of_call(Dwarf_Die *inlined) {
    return place_from(inlined, DW_AT_call_file, DW_AT_call_line);
}

struct source_place source_of_declaration(Dwarf_Die *function) {
    return place_from(function, DW_AT_decl_file, DW_AT_decl_line);
}

// Takes out each "." and each "name/..", so that one header has one path.
static char *tidy_path(char *path) {
    struct buffer tidy = {0};
    size_t removable = 0;
    for (char *part, *rest = path; (part = strsep(&rest, "/"));) {
        bool first = part == path, up = !strcmp(part, ".."), here = !*part || !strcmp(part, ".");
        if (up && removable) {
            const char *slash = strrchr(buffer_text(&tidy), '/');
            buffer_truncate(&tidy, slash ? (size_t)(slash - tidy.data) : 0);
            removable--;
        } else if (first || !here) {
            buffer_printf(&tidy, "%s%s", first || (!tidy.size && *path) ? "" : "/", part);
            removable += !up && !here;
        }
    }
    return buffer_take(&tidy);
}

char *source_path(struct source_place place) {
    // libdw has already put the directory before the files that are directly in it.
    bool whole = *place.file == '/' || !place.directory || !*place.directory ||
                 (text_starts_with(place.file, place.directory) &&
                  place.file[strlen(place.directory)] == '/');
    AUTO_FREE char *path =
        whole ? copy_text(place.file) : format_text("%s/%s", place.directory, place.file);
    // Only the filesystem knows where ".." leads after a link.
    char *result = *path == '/' && strstr(path, "/../") ? realpath(path, NULL) : NULL;
    if (!result)
        result = tidy_path(path);
    return result;
}

const char *source_linkage_name(Dwarf_Die *function) {
    const char *name = text_attribute(function, DW_AT_linkage_name);
    return name ? name : text_attribute(function, DW_AT_MIPS_linkage_name);
}

bool source_is_file_local(Dwarf_Die *function) {
    return !dwarf_hasattr_integrate(function, DW_AT_external);
}

bool source_is_header_static(Dwarf_Die *function) {
    Dwarf_Die declaration = debug_info_declaration(function), unit;
    const char *name = dwarf_diename(function);
    if (!name || strchr(name, '<') || !source_is_file_local(function) ||
        dwarf_hasattr(&declaration, DW_AT_declaration) ||
        dwarf_hasattr_integrate(function, DW_AT_artificial) ||
        dwarf_hasattr_integrate(function, DW_AT_object_pointer) ||
        !dwarf_diecu(&declaration, &unit, NULL, NULL))
        return false;
    const char *file = source_of_declaration(function).file, *main_file = dwarf_diename(&unit);
    return file && (!main_file || strcmp(text_base_name(file), text_base_name(main_file)) != 0);
}

// Entries have no link to their parent, but each lies between it and the parent's next sibling.
static bool descend_towards(Dwarf_Die *die, const Dwarf_Die *target) {
    Dwarf_Die next;
    if (dwarf_child(die, die))
        return false;
    while (!dwarf_siblingof(die, &next) && (uintptr_t)next.addr <= (uintptr_t)target->addr)
        *die = next;
    return true;
}

// DWARF does not number the lambdas of a function, so their lines tell them apart.
static void add_unnamed_type(struct buffer *name, Dwarf_Die *type, const char *member) {
    int line;
    buffer_add_text(name, text_starts_with(member, "operator()") ? "{lambda" : "{unnamed type");
    if (!dwarf_decl_line(type, &line))
        buffer_printf(name, " at line %d", line);
    buffer_add_text(name, "}::");
}

static void add_scope(struct buffer *name, Dwarf_Die *die, const char *member) {
    const char *own = dwarf_diename(die);
    int tag = dwarf_tag(die);
    bool type =
        tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
    if (tag == DW_TAG_namespace)
        buffer_printf(name, "%s::", own ? own : "(anonymous namespace)");
    else if (own && (type || tag == DW_TAG_module || tag == DW_TAG_subprogram))
        buffer_printf(name, "%s::", own);
    else if (type)
        add_unnamed_type(name, die, member);
}

// A function that holds the target may be defined outside its class, so each restarts the name.
// NOLINTNEXTLINE(misc-no-recursion): `nesting` bounds it
static void add_scopes(struct buffer *name, Dwarf_Die *function, const char *own_name,
                       unsigned nesting) {
    Dwarf_Die target = debug_info_declaration(function), die;
    if (!nesting || !dwarf_diecu(&target, &die, NULL, NULL))
        return;
    while (descend_towards(&die, &target) && die.addr != target.addr) {
        const char *part = dwarf_diename(&die);
        if (part && dwarf_hasattr_integrate(&die, DW_AT_specification)) {
            buffer_truncate(name, 0);
            add_scopes(name, &die, part, nesting - 1);
        }
        add_scope(name, &die, own_name);
    }
}

char *source_qualified_name(Dwarf_Die *function) {
    enum {
        DEEPEST_NESTING = 4
    };
    const char *own_name = dwarf_diename(function);
    if (!own_name)
        return NULL;
    struct buffer name = {0};
    add_scopes(&name, function, own_name, DEEPEST_NESTING);
    buffer_add_text(&name, own_name);
    return buffer_take(&name);
}
