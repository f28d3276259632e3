#include "symbols/symbol_table.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_code(const GElf_Sym *entry) {
    unsigned type = GELF_ST_TYPE(entry->st_info);
    // Assembly may leave out the type. A label that is not exported is only a place in a function.
    bool untyped = type == STT_NOTYPE && (entry->st_size || GELF_ST_BIND(entry->st_info));
    return (type == STT_FUNC || type == STT_GNU_IFUNC || untyped) && entry->st_name &&
           entry->st_shndx != SHN_UNDEF && entry->st_shndx != SHN_ABS;
}

bool symbol_table_read(struct symbol_table *table, const struct elf_file *file, unsigned type) {
    GElf_Shdr header;
    Elf_Scn *section = file ? elf_file_section_of_type(file, type, &header) : NULL;
    Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
    if (!entries)
        return false;
    size_t first = table->entry_count, first_global = first + header.sh_info, source = 0;
    VECTOR_PUSH(table->sections,
                (struct symbol_section){file->elf, entries, header.sh_link, first});
    GElf_Sym entry;
    for (size_t i = first + 1; gelf_getsym(entries, (int)(i - first), &entry); i++) {
        table->entry_count = i + 1;
        if (is_code(&entry))
            ranges_add(&table->code, entry.st_value,
                       entry.st_value + (entry.st_size ? entry.st_size : 1), i);
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE || i == first_global) {
            if (source)
                ranges_add(&table->sources, source, i, source);
            source = i < first_global ? i : 0;
        }
    }
    ranges_sort(&table->code);
    ranges_sort(&table->sources);
    return true;
}

void symbol_table_free(struct symbol_table *table) {
    VECTOR_FREE(table->sections);
    ranges_free(&table->code);
    ranges_free(&table->sources);
}

static struct symbol symbol_at(const struct symbol_table *table, size_t index) {
    struct symbol symbol = {.index = index};
    const struct symbol_section *section = &table->sections.items[table->sections.count - 1];
    while (section->first > index)
        section--;
    if (gelf_getsym(section->entries, (int)(index - section->first), &symbol.entry))
        symbol.name = elf_strptr(section->elf, section->names, symbol.entry.st_name);
    if (symbol.name && !*symbol.name)
        symbol.name = NULL;
    return symbol;
}

static bool is_local(struct symbol symbol) {
    return GELF_ST_BIND(symbol.entry.st_info) == STB_LOCAL;
}

static bool is_better_known(struct symbol one, struct symbol other) {
    size_t obscurity[2][5];
    for (int i = 0; i < 2; i++) {
        struct symbol symbol = i ? other : one;
        obscurity[i][0] = !symbol.entry.st_size;
        obscurity[i][1] = text_starts_with(symbol.name, "__GI_");
        obscurity[i][2] = is_local(symbol);
        obscurity[i][3] = strspn(symbol.name, "_");
        obscurity[i][4] = strcspn(symbol.name, "@");
    }
    for (size_t i = 0; i < COUNT_OF(obscurity[0]); i++)
        if (obscurity[0][i] != obscurity[1][i])
            return obscurity[0][i] < obscurity[1][i];
    return strcmp(one.name, other.name) < 0;
}

struct symbol symbol_table_find(const struct symbol_table *table, uint64_t address) {
    struct symbol best = {0};
    for (const struct range *range = ranges_find(&table->code, address); range;
         range = ranges_next(&table->code, range, address)) {
        if (best.entry.st_size && range->start < best.entry.st_value)
            break;
        struct symbol symbol = symbol_at(table, range->value);
        if (symbol.name && (!best.name || is_better_known(symbol, best)))
            best = symbol;
    }
    return best;
}

// An "L" before the length of a name marks a static function.
static bool is_mangled_as_local(const char *name) {
    if (strstr(name, "_GLOBAL__N"))
        return true;
    const char *next = name + 2 + strspn(name + 2, "ZN");
    while (isdigit((unsigned char)*next)) {
        char *end;
        size_t length = strtoul(next, &end, 10);
        next = end + strnlen(end, length);
    }
    return *next == 'L';
}

// Pieces such as "solve.cold" are local symbols even when "solve" is not.
static bool is_piece_of_global(const struct symbol_table *table, const char *name) {
    size_t size = strcspn(name, ".");
    for (size_t i = 0; name[size] && i < table->code.all.count; i++) {
        struct symbol symbol = symbol_at(table, table->code.all.items[i].value);
        if (symbol.name && !strncmp(symbol.name, name, size) && !symbol.name[size] &&
            !is_local(symbol))
            return true;
    }
    return false;
}

const char *symbol_table_source(const struct symbol_table *table, struct symbol symbol) {
    const struct range *source = ranges_find(&table->sources, symbol.index);
    if (!source || GELF_ST_VISIBILITY(symbol.entry.st_other) != STV_DEFAULT)
        return NULL;
    bool local = text_starts_with(symbol.name, "_Z") ? is_mangled_as_local(symbol.name)
                                                     : !is_piece_of_global(table, symbol.name);
    return local ? symbol_at(table, source->value).name : NULL;
}
