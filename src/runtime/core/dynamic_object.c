#include "runtime/core/dynamic_object.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *pointer_to(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static uintptr_t distance(uintptr_t from, uintptr_t to) {
    return from < to ? to - from : from - to;
}

// The loader adds the bias to the addresses in a dynamic section only where that is writable, so
// the right reading is the one near the section. Size tells nothing: the vDSO of gVisor is linked
// above where it is loaded.
static void *table_at(const struct object *object, const ElfW(Dyn) * entry) {
    uintptr_t plain = entry->d_un.d_ptr, biased = plain + object->image->dlpi_addr;
    uintptr_t section = (uintptr_t)entry;
    return pointer_to(distance(section, plain) < distance(section, biased) ? plain : biased);
}

static void read_entry(struct object *object, const ElfW(Dyn) * entry) {
    if (entry->d_tag == DT_SYMTAB)
        object->symbols = table_at(object, entry);
    else if (entry->d_tag == DT_STRTAB)
        object->names = table_at(object, entry);
    else if (entry->d_tag == DT_STRSZ)
        object->names_size = entry->d_un.d_val;
    else if (entry->d_tag == DT_VERSYM)
        object->versions = table_at(object, entry);
    else if (entry->d_tag == DT_GNU_HASH)
        object->gnu_hash = table_at(object, entry);
    else if (entry->d_tag == DT_HASH)
        object->old_hash = table_at(object, entry);
    else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
        object->relocations[entry->d_tag == DT_JMPREL].first = table_at(object, entry);
    else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
        object->relocations[entry->d_tag == DT_PLTRELSZ].bytes = entry->d_un.d_val;
}

// Returns whether it has symbols.
static bool read_dynamic_section(struct object *object, const ElfW(Dyn) * entry) {
    for (; entry && entry->d_tag != DT_NULL; entry++)
        read_entry(object, entry);
    return object->symbols && object->names && (object->gnu_hash || object->old_hash);
}

void object_visit_link(const struct link_map *link, object_visitor *visit, void *data) {
    struct dl_phdr_info image = {.dlpi_addr = link->l_addr, .dlpi_name = link->l_name};
    struct object object = {.image = &image};
    if (read_dynamic_section(&object, link->l_ld))
        visit(&object, data);
}

bool object_link_mentions(const struct link_map *link, const char *name) {
    struct object object = {.image = &(struct dl_phdr_info){.dlpi_addr = link->l_addr}};
    read_dynamic_section(&object, link->l_ld);
    return object.names && memmem(object.names, object.names_size, name, strlen(name) + 1);
}

struct walk {
    size_t position, first;
    object_visitor *visit;
    void *data;
};

static int visit_image(struct dl_phdr_info *image, size_t size, void *data) {
    (void)size;
    struct walk *walk = data;
    struct object object = {.image = image, .is_executable = walk->position == 0};
    if (walk->position++ < walk->first)
        return 0;
    const ElfW(Dyn) *section = NULL;
    for (int i = 0; i < image->dlpi_phnum; i++)
        if (image->dlpi_phdr[i].p_type == PT_DYNAMIC)
            section = pointer_to(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
    return read_dynamic_section(&object, section) && !walk->visit(&object, walk->data);
}

void objects_visit(size_t first, object_visitor *visit, void *data) {
    dl_iterate_phdr(visit_image, &(struct walk){.first = first, .visit = visit, .data = data});
}

static bool is_defined_function(const ElfW(Sym) * symbol) {
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

// Not strcmp: a sanitizer has replaced that, and looks malloc up while it starts.
static bool is_same_name(const char *a, const char *b) {
    for (; *a && *a == *b; a++)
        b++;
    return *a == *b;
}

static bool defines(const struct object *object, uint32_t index, const char *name) {
    const ElfW(Sym) *symbol = &object->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && is_same_name(object->names + symbol->st_name, name);
}

// A bucket holds its first symbol. A chain holds each symbol's hash, which is odd for the last.
struct gnu_table {
    uint32_t bucket_count, first_hashed;
    const uint32_t *buckets, *chains;
};

static struct gnu_table gnu_table(const uint32_t *header) {
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    return (struct gnu_table){header[0], header[1], buckets, buckets + header[0]};
}

static uint32_t find_by_gnu_hash(const struct object *object, const char *name) {
    struct gnu_table table = gnu_table(object->gnu_hash);
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t index = table.bucket_count ? table.buckets[hash % table.bucket_count] : STN_UNDEF;
    for (; index != STN_UNDEF; index++) {
        uint32_t stored = table.chains[index - table.first_hashed];
        if ((stored | 1) == (hash | 1) && defines(object, index, name))
            return index;
        if (stored & 1)
            break;
    }
    return STN_UNDEF;
}

static uint32_t find_by_old_hash(const struct object *object, const char *name) {
    uint32_t bucket_count = object->old_hash[0], hash = 0;
    const uint32_t *buckets = object->old_hash + 2, *chains = buckets + bucket_count;
    for (const char *letter = name; *letter; letter++) {
        hash = (hash << 4) + (unsigned char)*letter;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : STN_UNDEF;
    while (index != STN_UNDEF && !defines(object, index, name))
        index = chains[index];
    return index;
}

static ElfW(Sym) * find_symbol(const struct object *object, const char *name, int type) {
    uint32_t index = (object->gnu_hash ? find_by_gnu_hash : find_by_old_hash)(object, name);
    ElfW(Sym) *symbol = &object->symbols[index];
    return index != STN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == type ? symbol : NULL;
}

ElfW(Sym) * object_function(const struct object *object, const char *name) {
    return find_symbol(object, name, STT_FUNC);
}

ElfW(Sym) * object_variable(const struct object *object, const char *name) {
    return find_symbol(object, name, STT_OBJECT);
}

void *object_address(const struct object *object, const ElfW(Sym) * symbol) {
    return pointer_to(object->image->dlpi_addr + symbol->st_value);
}

static uint32_t symbol_count(const struct object *object) {
    if (!object->gnu_hash)
        return object->old_hash[1];
    struct gnu_table table = gnu_table(object->gnu_hash);
    uint32_t last = STN_UNDEF;
    for (uint32_t i = 0; i < table.bucket_count; i++)
        last = table.buckets[i] > last ? table.buckets[i] : last;
    if (last == STN_UNDEF)
        return table.first_hashed;
    while (!(table.chains[last - table.first_hashed] & 1))
        last++;
    return last + 1;
}

void object_visit_functions(const struct object *object, function_visitor *visit,
                            const void *data) {
    for (uint32_t i = 1, count = symbol_count(object); i < count; i++)
        if (is_defined_function(&object->symbols[i]))
            visit(object, &object->symbols[i], data);
}

// An object that defines nothing has a hash table that tells no size. Its relocations do.
static uint32_t count_with_imports(const struct object *object) {
    uint32_t count = symbol_count(object);
    if (count > 1)
        return count;
    for (int i = 0; i < 2; i++) {
        struct relocations table = object->relocations[i];
        for (size_t j = 0; table.first && j < table.bytes / sizeof *table.first; j++)
            if (ELF64_R_SYM(table.first[j].r_info) >= count)
                count = (uint32_t)ELF64_R_SYM(table.first[j].r_info) + 1;
    }
    return count;
}

bool object_imports(const struct object *object, const char *prefix) {
    size_t length = strlen(prefix);
    for (uint32_t i = 1, count = count_with_imports(object); i < count; i++) {
        const ElfW(Sym) *symbol = &object->symbols[i];
        if (symbol->st_shndx == SHN_UNDEF &&
            strncmp(object->names + symbol->st_name, prefix, length) == 0)
            return true;
    }
    return false;
}

static const ElfW(Phdr) *
    segment_of(const struct object *object, uint32_t type, const void *address) {
    const struct dl_phdr_info *image = object->image;
    for (int i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        if (segment->p_type == type &&
            (uintptr_t)address - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool object_holds(const struct object *object, const void *address) {
    return segment_of(object, PT_LOAD, address);
}

size_t object_size(const struct object *object) {
    size_t size = 0;
    for (int i = 0; i < object->image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->image->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD) // they come in ascending order
            size = segment->p_vaddr + segment->p_memsz;
    }
    return size;
}

static void visit_table(const struct object *object, struct relocations table, slot_visitor *visit,
                        const void *data) {
    for (size_t i = 0; table.first && i < table.bytes / sizeof *table.first; i++) {
        const ElfW(Rela) *relocation = &table.first[i];
        const ElfW(Sym) *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
        int type = ELF64_ST_TYPE(symbol->st_info);
        if (symbol->st_name && (type == STT_FUNC || type == STT_NOTYPE) && !relocation->r_addend &&
            relocation->r_offset % sizeof(uintptr_t) == 0)
            visit(object, object->names + symbol->st_name,
                  pointer_to(object->image->dlpi_addr + relocation->r_offset), data);
    }
}

void object_visit_slots(const struct object *object, slot_visitor *visit, const void *data) {
    visit_table(object, object->relocations[0], visit, data);
    visit_table(object, object->relocations[1], visit, data);
}

// As the loader left it. Of the part that is read-only after relocation, a last, partial page is
// still writable.
static int protection_of(const struct object *object, const void *word, uintptr_t page_end) {
    const ElfW(Phdr) *locked = segment_of(object, PT_GNU_RELRO, word);
    if (locked && page_end <= object->image->dlpi_addr + locked->p_vaddr + locked->p_memsz)
        return PROT_READ;
    uint32_t flags = segment_of(object, PT_LOAD, word)->p_flags;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

bool object_store(const struct object *object, uintptr_t *word, uintptr_t value) {
    size_t size = (size_t)getpagesize();
    uintptr_t page = (uintptr_t)word & -size;
    int protection = protection_of(object, word, page + size);
    // Code on the page stays executable throughout: a security policy may not give that right back.
    if (mprotect(pointer_to(page), size, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    mprotect(pointer_to(page), size, protection);
    return true;
}

void object_drop_versions(const struct object *object, const char *const *names) {
    if (!object->versions)
        return;
    uintptr_t start = (uintptr_t)object->versions & -(uintptr_t)getpagesize();
    uintptr_t end = (uintptr_t)(object->versions + symbol_count(object));
    int protection = protection_of(object, object->versions, end);
    if (mprotect(pointer_to(start), end - start, protection | PROT_WRITE) != 0)
        return;
    for (; *names; names++) {
        const ElfW(Sym) *symbol = object_function(object, *names);
        if (symbol)
            object->versions[symbol - object->symbols] = VER_NDX_GLOBAL;
    }
    mprotect(pointer_to(start), end - start, protection);
}
