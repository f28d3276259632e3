#include "formats/perf/stub_object.h"

#include "base/memory.h"
#include "base/text.h"
#include "planted/rule.h"

#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdlib.h>

enum {
    LARGEST_STRETCH = 16 << 20,
    FIRST_ADDRESS = 1, // perf waits for ever on an addr2line that has a name for address 0
};

enum {
    TEXT = 1,
    INDEX,
    UNWIND,
    SYMBOLS,
    NAMES,
    SECTIONS
};

static const char section_names[] = "\0.text\0.eh_frame_hdr\0.eh_frame\0.symtab\0.strtab";
static const uint32_t name_offsets[SECTIONS] = {0, 1, 7, 21, 31, 39};

// perf reads unwind data through the mapping, so this lies over the code, which it never reads.
struct head {
    Elf64_Ehdr elf;
    Elf64_Phdr segments[2];
    Elf64_Shdr sections[SECTIONS];
    struct {
        uint8_t encodings[4];
        int32_t unwind, count, start, entry;
    } index;
    struct {
        uint8_t common[24];
        int32_t size, distance, start, code_size;
        uint8_t program[4];
        int32_t end;
    } unwind;
};

#define AT(member) ((int32_t)offsetof(struct head, member))

struct stubs {
    struct buffer symbols, names;
    bool saves_frame_pointer;
};

static FILE *open_map(uint32_t pid) {
    AUTO_FREE char *path = format_text("/tmp/perf-%u.map", pid);
    int descriptor =
        is_planted(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

static bool read_stubs(FILE *map, uint64_t start, uint64_t size, struct stubs *stubs) {
    AUTO_FREE char *line = NULL;
    buffer_add(&stubs->symbols, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    buffer_add(&stubs->names, section_names, sizeof section_names);
    for (size_t capacity = 0; getline(&line, &capacity, map) > 0;) {
        char *name;
        Elf64_Sym symbol = {.st_name = (uint32_t)stubs->names.size,
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_shndx = TEXT,
                            .st_value = strtoull(line, &name, 16) - start};
        symbol.st_size = strtoull(name, &name, 16);
        if (symbol.st_value >= size)
            continue;
        if (!text_starts_with(name, " py::"))
            return false;
        // The two kinds have 8 and 11 bytes, or 4 more where the build marks the targets of calls.
        stubs->saves_frame_pointer = symbol.st_size % 4 == 0;
        symbol.st_value = symbol.st_value ?: FIRST_ADDRESS;
        buffer_add(&stubs->symbols, &symbol, sizeof symbol);
        buffer_add(&stubs->names, name + 1, strcspn(name + 1, "\n"));
        buffer_add_char(&stubs->names, '\0');
    }
    return stubs->symbols.size > sizeof(Elf64_Sym);
}

static Elf64_Shdr section(int number, uint32_t type, uint64_t offset, uint64_t size) {
    bool is_mapped = number < SYMBOLS;
    return (Elf64_Shdr){.sh_name = name_offsets[number],
                        .sh_type = type,
                        .sh_flags =
                            (is_mapped ? SHF_ALLOC : 0) | (number == TEXT ? SHF_EXECINSTR : 0),
                        .sh_addr = is_mapped ? offset : 0,
                        .sh_offset = offset,
                        .sh_size = size,
                        .sh_link = number == SYMBOLS ? NAMES : 0,
                        .sh_info = number == SYMBOLS,
                        .sh_entsize = number == SYMBOLS ? sizeof(Elf64_Sym) : 0};
}

// One rule covers all: at its call, each stub has one word under its return address.
static struct head head_for(const struct stubs *stubs, uint64_t size) {
    struct head head = {
        .elf = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                .e_type = ET_DYN,
                .e_machine = EM_X86_64,
                .e_version = EV_CURRENT,
                .e_phoff = AT(segments),
                .e_shoff = AT(sections),
                .e_ehsize = sizeof(Elf64_Ehdr),
                .e_phentsize = sizeof(Elf64_Phdr),
                .e_phnum = COUNT_OF(head.segments),
                .e_shentsize = sizeof(Elf64_Shdr),
                .e_shnum = SECTIONS,
                .e_shstrndx = NAMES},
        .segments = {{.p_type = PT_LOAD,
                      .p_flags = PF_R | PF_X,
                      .p_filesz = size,
                      .p_memsz = size,
                      .p_align = 1},
                     {.p_type = PT_GNU_EH_FRAME,
                      .p_flags = PF_R,
                      .p_offset = AT(index),
                      .p_vaddr = AT(index),
                      .p_filesz = sizeof head.index,
                      .p_memsz = sizeof head.index}},
        .sections = {[TEXT] = section(TEXT, SHT_PROGBITS, FIRST_ADDRESS, size - FIRST_ADDRESS),
                     section(INDEX, SHT_PROGBITS, AT(index), sizeof head.index),
                     section(UNWIND, SHT_PROGBITS, AT(unwind), sizeof head.unwind),
                     section(SYMBOLS, SHT_SYMTAB, size, stubs->symbols.size),
                     section(NAMES, SHT_STRTAB, size + stubs->symbols.size, stubs->names.size)},
        .index = {.encodings = {1, 0x1b, 0x03, 0x3b},
                  .unwind = AT(unwind) - AT(index.unwind),
                  .count = 1,
                  .start = -AT(index),
                  .entry = AT(unwind.size) - AT(index)},
        // "zR", relative addresses; CFA = rsp + 16; the return address is at CFA - 8.
        .unwind = {.common = "\x14\0\0\0\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x10\x90\1",
                   .size = AT(unwind.end) - AT(unwind.distance),
                   .distance = AT(unwind.distance) - AT(unwind),
                   .start = -AT(unwind.start),
                   .code_size = (int32_t)size}};
    if (stubs->saves_frame_pointer)
        memcpy(head.unwind.program, "\0\x86\2", sizeof head.unwind.program); // at CFA - 16
    return head;
}

struct buffer stub_object(uint32_t pid, uint64_t start, uint64_t size) {
    struct buffer object = {0};
    struct stubs stubs = {0};
    FILE *map = size >= sizeof(struct head) && size <= LARGEST_STRETCH ? open_map(pid) : NULL;
    if (map && read_stubs(map, start, size, &stubs)) {
        struct head head = head_for(&stubs, size);
        memcpy(memset(buffer_extend(&object, size), 0, size), &head, sizeof head);
        buffer_add(&object, stubs.symbols.data, stubs.symbols.size);
        buffer_add(&object, stubs.names.data, stubs.names.size);
    }
    if (map)
        fclose(map);
    buffer_free(&stubs.symbols);
    buffer_free(&stubs.names);
    return object;
}
