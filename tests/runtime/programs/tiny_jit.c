// A compiler of two functions, NAME_outer and NAME_inner, which lead to work(). It makes them once
// for each NAME, at the same addresses, and prints the seconds that they took.
// Usage: tiny_jit map|late-map|text|dump|gdb|none NAME...
// The name "kill" kills it, and "fork" leaves the rest to a child.
#include "burn.h"

#include <elf.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 32,
    LINE = 17,
    NAME_SIZE = 64
};

// Each calls its first argument with the second.
#define CALL 0x48, 0x89, 0xf8, 0x48, 0x89, 0xf7, 0xff, 0xd0
// push %rbp; mov %rsp, %rbp; CALL; leave; ret
static const uint8_t framed[SIZE] = {0x55, 0x48, 0x89, 0xe5, CALL, 0xc9, 0xc3};
// lea -40(%rsp), %rsp; CALL; lea 40(%rsp), %rsp; ret. Only unwind data explains this one.
static const uint8_t frameless[SIZE] = {0x48, 0x8d, 0x64, 0x24, 0xd8, CALL,
                                        0x48, 0x8d, 0x64, 0x24, 0x28, 0xc3};

struct unwinding {
    uint8_t common[24];
    uint32_t size, distance;
    int32_t start, code_size;
    uint8_t program[8];
};

// For code that lies `before` bytes before it.
static struct unwinding unwinding_for(int32_t before) {
    return (struct unwinding){.common = {20, 0, 0,    0,  0, 0,    0,  0, 1, 'z',  'R',
                                         0,  1, 0x78, 16, 1, 0x1b, 12, 7, 8, 0x90, 1},
                              .size = 20,
                              .distance = offsetof(struct unwinding, distance),
                              .start = -before - (int32_t)offsetof(struct unwinding, start),
                              .code_size = SIZE,
                              .program = {0, 0x45, 14, 48, 0x4d, 14, 8}};
}

// Without code, the name is the map's whole text.
static void write_map(const uint8_t *code, const char *name) {
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int map = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (!code)
        dprintf(map, "%s", name);
    else
        dprintf(map, "%lx %x %s\n", (uintptr_t)code, SIZE, name);
    close(map);
}

static int open_dump(void) {
    char path[NAME_SIZE];
    snprintf(path, sizeof path, "jit-%d.dump", getpid());
    int dump = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    uint32_t header[10] = {0x4a695444, 1, sizeof header, EM_X86_64, 0, (uint32_t)getpid()};
    if (write(dump, header, sizeof header) < 0 ||
        mmap(NULL, sizeof header, PROT_READ, MAP_PRIVATE, dump, 0) == MAP_FAILED)
        _exit(1);
    return dump;
}

static void write_record(uint32_t kind, const void *body, size_t size) {
    static int dump, owner;
    if (owner != getpid())
        dump = open_dump();
    owner = getpid();
    uint32_t prefix[4] = {kind, (uint32_t)(sizeof prefix + size)};
    if (write(dump, prefix, sizeof prefix) < 0 || write(dump, body, size) < 0)
        _exit(1);
}

static void write_dump(const uint8_t *code, const char *name) {
    struct {
        uint64_t code, count, address;
        uint32_t line, discriminator;
        char file[8];
    } lines = {(uintptr_t)code, 1, (uintptr_t)code, LINE, 0, "/a.tiny"};
    write_record(2, &lines, sizeof lines);
    struct {
        uint64_t size, index_size, mapped_size;
        struct unwinding data;
    } unwinding = {sizeof unwinding.data, 0, 0, unwinding_for(SIZE)};
    write_record(4, &unwinding, sizeof unwinding);
    struct {
        uint64_t thread, mapped_at, start, size, index;
        char name_and_code[NAME_SIZE + SIZE];
    } load = {.mapped_at = (uintptr_t)code, .start = (uintptr_t)code, .size = SIZE};
    memcpy(stpcpy(load.name_and_code, name) + 1, code, SIZE);
    write_record(0, &load, sizeof load);
}

struct entry {
    struct entry *next, *previous;
    const void *image;
    uint64_t size;
};

// Not exported, as in Numba.
__attribute__((used)) static volatile struct {
    uint32_t version, action;
    struct entry *relevant, *first;
} descriptor __asm__("__jit_debug_descriptor") = {.version = 1};

struct object {
    Elf64_Ehdr header;
    Elf64_Shdr sections[5];
    Elf64_Sym symbols[2];
    char names[16 + NAME_SIZE];
};

// A later object takes the memory of the one before it.
static void list_object(uint8_t *code, const char *name, size_t place) {
    static struct object objects[2];
    static struct entry entries[2];
    struct unwinding unwinding = unwinding_for(SIZE);
    memcpy(code + SIZE, &unwinding, sizeof unwinding);
    struct object *object = &objects[place];
    *object = (struct object){
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_REL,
                   .e_machine = EM_X86_64,
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(struct object, sections),
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = 5,
                   .e_shstrndx = 3},
        .sections = {[1] = {.sh_type = SHT_NOBITS,
                            .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                            .sh_addr = (uintptr_t)code,
                            .sh_size = SIZE},
                     {.sh_name = 1,
                      .sh_type = SHT_NOBITS,
                      .sh_flags = SHF_ALLOC,
                      .sh_addr = (uintptr_t)code + SIZE,
                      .sh_size = sizeof unwinding},
                     {.sh_type = SHT_STRTAB,
                      .sh_offset = offsetof(struct object, names),
                      .sh_size = sizeof object->names},
                     {.sh_type = SHT_SYMTAB,
                      .sh_offset = offsetof(struct object, symbols),
                      .sh_size = sizeof object->symbols,
                      .sh_link = 3,
                      .sh_info = 1,
                      .sh_entsize = sizeof(Elf64_Sym)}},
        .symbols[1] = {.st_name = 16,
                       .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                       .st_shndx = 1,
                       .st_size = SIZE},
        .names = "\0.eh_frame"};
    snprintf(object->names + 16, NAME_SIZE, "%s", name);
    entries[place] =
        (struct entry){.next = place ? &entries[0] : NULL, .image = object, .size = sizeof *object};
    entries[0].previous = place ? &entries[1] : NULL;
    descriptor.first = &entries[place];
}

static void announce(const char *way, uint8_t *codes[2], const char *stem) {
    for (size_t i = 0; i < 2; i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s_%s", stem, i ? "inner" : "outer");
        if (strstr(way, "map"))
            write_map(codes[i], name);
        else if (!strcmp(way, "text") && !i)
            write_map(NULL, stem);
        else if (!strcmp(way, "dump"))
            write_dump(codes[i], name);
        else if (!strcmp(way, "gdb"))
            list_object(codes[i], name, i);
    }
}

__attribute__((noinline)) static void work(void) {
    printf("%f\n", burn(0.2));
    fflush(stdout);
}

int main(int count, char **words) {
    // At a fixed address, so that a test can write a map of its own.
    uint8_t *memory = mmap((void *)0x200000000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t *codes[] = {memory, memory + 256};
    const char *way = words[1];
    int is_late = !strcmp(way, "late-map");
    printf("%d\n", getpid());
    for (int i = 2; i < count; i++) {
        if (!strcmp(words[i], "kill"))
            raise(SIGKILL);
        if (!strcmp(words[i], "fork")) {
            if (fork())
                return wait(NULL) < 0;
            continue;
        }
        for (size_t k = 0; k < 2; k++)
            memcpy(codes[k], !strcmp(way, "dump") || !strcmp(way, "gdb") ? frameless : framed,
                   SIZE);
        if (!is_late)
            announce(way, codes, words[i]);
        void (*outer)(void *, void (*)(void));
        memcpy(&outer, &codes[0], sizeof outer);
        outer(codes[1], work);
        if (is_late)
            announce(way, codes, words[i]);
    }
    return 0;
}
