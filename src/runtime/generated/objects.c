#include "runtime/generated/objects.h"

#include "runtime/generated/descriptors.h"
#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"

#include <link.h>
#include <string.h>

enum {
    MOST_OBJECTS = 1 << 16,
    MOST_SECTIONS = 4096,
    LARGEST_OBJECT = 32 << 20,
    NAME_BYTES_HASHED = 1024,
};

// As in GDB's manual, under "JIT Interface".
struct list_descriptor {
    uint32_t version, action;
    uintptr_t relevant, first;
};

struct list_entry {
    uintptr_t next, previous, image;
    uint64_t size;
};

static uint32_t turn;
static ElfW(Shdr) sections[MOST_SECTIONS]; // of the object that is being read

// 0 if it cannot be read.
static uint64_t fingerprint_of(const struct listed_object *object) {
    uint64_t words[(NAME_BYTES_HASHED + sizeof(ElfW(Shdr))) / 8] = {0}, hash = 0;
    size_t left = object->image + object->size - object->marks[0];
    if (!copy_checked(words, object->marks[0],
                      left < NAME_BYTES_HASHED ? left : NAME_BYTES_HASHED) ||
        !copy_checked(words + NAME_BYTES_HASHED / 8, object->marks[1], sizeof(ElfW(Shdr))))
        return 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        hash = mix_word(hash, words[i]);
    return hash | 1;
}

bool listed_object_is_current(index_ref ref) {
    struct listed_object *object = index_at(ref);
    if (object->checked_turn == turn)
        return true;
    struct list_entry entry;
    uintptr_t linked;
    if (!copy_checked(&entry, object->entry, sizeof entry) || entry.image != object->image ||
        entry.size != object->size ||
        !copy_checked(
            &linked, entry.previous ?: object->descriptor + offsetof(struct list_descriptor, first),
            sizeof linked) ||
        linked != object->entry || fingerprint_of(object) != object->fingerprint)
        return false;
    object->checked_turn = turn;
    return true;
}

static bool is_code(const ElfW(Shdr) * section) {
    return (section->sh_flags & SHF_EXECINSTR) && section->sh_addr &&
           section->sh_addr + section->sh_size > section->sh_addr;
}

static bool is_indexed(const struct listed_object *object, uintptr_t address) {
    struct index_search search = {.address = address};
    for (index_ref ref; (ref = index_next(&search));) {
        const struct code *code = index_at(ref);
        const struct listed_object *known = index_at(code->content.first);
        if (code->origin == GENERATED_OBJECT && known->entry == object->entry &&
            known->image == object->image && known->fingerprint == object->fingerprint)
            return true;
    }
    return false;
}

static void find_unwind_data(struct listed_object *object, const ElfW(Ehdr) * elf) {
    for (size_t i = 0; i < elf->e_shnum && elf->e_shstrndx < elf->e_shnum; i++) {
        char name[sizeof ".eh_frame"];
        const ElfW(Shdr) *section = &sections[i];
        if ((section->sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
            section->sh_size <= object->size &&
            copy_checked(name,
                         object->image + sections[elf->e_shstrndx].sh_offset + section->sh_name,
                         sizeof name) &&
            !memcmp(name, ".eh_frame", sizeof name)) {
            object->unwind_address = section->sh_addr;
            object->unwind_in_image = object->image + section->sh_offset;
            object->unwind.size = (uint32_t)section->sh_size;
            return;
        }
    }
}

static bool read_sections(const struct listed_object *object, ElfW(Ehdr) * elf) {
    return object->size <= LARGEST_OBJECT && copy_checked(elf, object->image, sizeof *elf) &&
           !memcmp(elf->e_ident, ELFMAG, SELFMAG) && elf->e_shentsize == sizeof *sections &&
           elf->e_shnum <= MOST_SECTIONS &&
           copy_checked(sections, object->image + elf->e_shoff, elf->e_shnum * sizeof *sections);
}

// False if it is known already.
static bool add_object(struct listed_object object) {
    ElfW(Ehdr) elf;
    if (!read_sections(&object, &elf))
        return true;
    uintptr_t first_code = 0;
    for (size_t i = elf.e_shnum; i-- > 0;) {
        const ElfW(Shdr) *section = &sections[i];
        if (section->sh_type == SHT_SYMTAB && section->sh_link < elf.e_shnum &&
            sections[section->sh_link].sh_offset < object.size)
            object.marks[0] = object.image + sections[section->sh_link].sh_offset;
        if (is_code(section)) {
            object.marks[1] = object.image + elf.e_shoff + i * sizeof *section;
            first_code = section->sh_addr;
        }
    }
    if (!first_code || !object.marks[0] || !(object.fingerprint = fingerprint_of(&object)))
        return true;
    if (is_indexed(&object, first_code))
        return false;
    find_unwind_data(&object, &elf);
    index_ref ref = index_allocate(sizeof object);
    if (ref)
        *(struct listed_object *)index_at(ref) = object;
    for (size_t i = 0; ref && i < elf.e_shnum; i++)
        if (is_code(&sections[i]))
            index_add((struct code){.start = sections[i].sh_addr,
                                    .end = sections[i].sh_addr + sections[i].sh_size,
                                    .origin = GENERATED_OBJECT,
                                    .content = {.first = ref}});
    return ref;
}

static void read_list(uintptr_t address, bool wholly) {
    struct list_descriptor descriptor;
    if (!copy_checked(&descriptor, address, sizeof descriptor) || descriptor.version != 1)
        return;
    struct list_entry entry;
    uintptr_t previous = 0;
    for (uintptr_t at = descriptor.first, count = 0;
         at && count < MOST_OBJECTS && copy_checked(&entry, at, sizeof entry) &&
         entry.previous == previous;
         previous = at, at = entry.next, count++)
        if (!add_object((struct listed_object){
                .descriptor = address, .entry = at, .image = entry.image, .size = entry.size}) &&
            !wholly)
            return;
}

void listed_objects_read(bool wholly) {
    turn++;
    for (size_t i = 0; jit_descriptor(i); i++)
        read_list(jit_descriptor(i), wholly);
}

struct index_bytes listed_object_unwind(index_ref ref) {
    struct listed_object object = *(struct listed_object *)index_at(ref);
    if (object.unwind.first || !object.unwind.size)
        return object.unwind;
    // LLVM relocates only the loaded copy. Other compilers load none.
    struct index_bytes copy = {index_allocate(object.unwind.size), object.unwind.size};
    if (!copy.first || !(copy_checked(index_at(copy.first), object.unwind_address, copy.size) ||
                         copy_checked(index_at(copy.first), object.unwind_in_image, copy.size)))
        copy = (struct index_bytes){0};
    return ((struct listed_object *)index_at(ref))->unwind = copy;
}
