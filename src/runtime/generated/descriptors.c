#include "runtime/generated/descriptors.h"

#include "runtime/core/descriptors.h"
#include "runtime/core/kernel.h"
#include "runtime/unwind/hash.h"
#include "runtime/unwind/reader.h"
#include "runtime/unwind/unwind.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#define SYMBOL "__jit_debug_descriptor"

enum {
    DESCRIPTOR_SIZE = 24,
    MOST_LIBRARIES = 4096,
    SYMBOLS_AT_ONCE = 2048,
    MOST_SECTIONS = 256,
};

static uintptr_t found[MOST_JIT_DESCRIPTORS];
static uint32_t
    examined[MOST_LIBRARIES]; // a hash of the library at each place of the loader's list

// Too large for a handler's stack.
static struct {
    char path[PATH_MAX];
    ElfW(Shdr) sections[MOST_SECTIONS];
    ElfW(Sym) symbols[SYMBOLS_AT_ONCE];
} scratch;

uintptr_t jit_descriptor(size_t number) {
    return number < MOST_JIT_DESCRIPTORS ? found[number] : 0;
}

static void note(uintptr_t address) {
    size_t place = 0;
    while (jit_descriptor(place) && found[place] != address)
        place++;
    if (place < MOST_JIT_DESCRIPTORS)
        found[place] = address;
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset) {
    return syscall(SYS_pread64, file, bytes, size, offset) == (long)size;
}

// Few symbols have its type and size, so few names are read.
static void search_table(int file, const ElfW(Shdr) * table, uint64_t names, uintptr_t bias) {
    size_t total = table->sh_size / sizeof(ElfW(Sym));
    for (size_t first = 0; first < total; first += SYMBOLS_AT_ONCE) {
        size_t count = total - first < SYMBOLS_AT_ONCE ? total - first : SYMBOLS_AT_ONCE;
        if (!read_at(file, scratch.symbols, count * sizeof(ElfW(Sym)),
                     table->sh_offset + first * sizeof(ElfW(Sym))))
            return;
        for (const ElfW(Sym) *symbol = scratch.symbols; symbol < scratch.symbols + count;
             symbol++) {
            char name[sizeof SYMBOL];
            if (symbol->st_size == DESCRIPTOR_SIZE && symbol->st_shndx < MOST_SECTIONS &&
                (scratch.sections[symbol->st_shndx].sh_flags & SHF_WRITE) &&
                read_at(file, name, sizeof name, names + symbol->st_name) &&
                !memcmp(name, SYMBOL, sizeof name))
                note(bias + symbol->st_value);
        }
    }
}

static void search_file(const char *path, uintptr_t bias) {
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    ElfW(Ehdr) elf;
    if (read_at(file, &elf, sizeof elf, 0) && elf.e_shnum <= MOST_SECTIONS &&
        read_at(file, scratch.sections, elf.e_shnum * sizeof(ElfW(Shdr)), elf.e_shoff)) {
        const ElfW(Shdr) *table = NULL;
        for (const ElfW(Shdr) *at = scratch.sections; at < scratch.sections + elf.e_shnum; at++)
            if (at->sh_type == SHT_SYMTAB || (at->sh_type == SHT_DYNSYM && !table))
                table = at;
        if (table && table->sh_link < elf.e_shnum)
            search_table(file, table, scratch.sections[table->sh_link].sh_offset, bias);
    }
    kernel_close(file);
}

static bool copy_path(uintptr_t address) {
    struct reader reader;
    reader_init(&reader, 0, 0);
    uint8_t *path = (uint8_t *)scratch.path;
    for (size_t i = 0; i < sizeof scratch.path && reader_byte(&reader, address + i, path + i); i++)
        if (!path[i])
            return true;
    return false;
}

static bool suggests_compiler(const char *path) {
    static const char *const marks[] = {"LLVM", "llvm", "Cling", "jit"};
    const char *name = strrchr(path, '/') ?: path;
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (strstr(name, marks[i]))
            return true;
    return false;
}

// The loader's list may change meanwhile, so all of it is copied through the kernel.
static void search_libraries(void *widely) {
    struct link_map link;
    uintptr_t at = (uintptr_t)unwind_caller_link(getauxval(AT_ENTRY));
    for (size_t i = 0; i < MOST_LIBRARIES && at && copy_checked(&link, at, sizeof link);
         i++, at = (uintptr_t)link.l_next) {
        uint32_t hash = (uint32_t)mix_word(mix_word(at, link.l_addr), (uintptr_t)link.l_ld) | 1;
        if (examined[i] == hash || !copy_path((uintptr_t)link.l_name) ||
            (i && !*(bool *)widely && !suggests_compiler(scratch.path)))
            continue;
        examined[i] = hash;
        search_file(i ? scratch.path : "/proc/thread-self/exe", link.l_addr);
    }
}

void jit_descriptors_search(bool widely) {
    descriptors_use(search_libraries, &widely);
}
