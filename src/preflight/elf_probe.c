#include "preflight/elf_probe.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAMES_PER_READ = 1024, // bytes
    NAMES_OVERLAP = 32     // more than any prefix with its number
};

bool probe_status(const char *path, struct stat *status) {
    return syscall(SYS_newfstatat, AT_FDCWD, path, status, 0) == 0;
}

bool probe_open(struct probe *probe, const char *path) {
    struct stat status;
    if (!probe_status(path, &status) || !S_ISREG(status.st_mode))
        return false;
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    *probe = (struct probe){.file = file};
    long size = syscall(SYS_read, file, probe->head.text, PROBE_HEAD_SIZE);
    probe->size = size > 0 ? (size_t)size : 0;
    return true;
}

void probe_close(const struct probe *probe) {
    syscall(SYS_close, probe->file);
}

bool probe_is_elf(const struct probe *probe) {
    return probe->size >= sizeof probe->head.elf && !memcmp(probe->head.text, ELFMAG, SELFMAG);
}

static bool read_at(const struct probe *probe, uint64_t offset, void *bytes, size_t size) {
    if (offset > probe->size || size > probe->size - offset)
        return syscall(SYS_pread64, probe->file, bytes, size, offset) == (long)size;
    memcpy(bytes, probe->head.text + offset, size);
    return true;
}

static bool read_narrow_segment(const struct probe *probe, size_t index, Elf64_Phdr *segment) {
    Elf32_Ehdr header;
    Elf32_Phdr narrow;
    memcpy(&header, probe->head.text, sizeof header);
    if (index >= header.e_phnum ||
        !read_at(probe, header.e_phoff + index * sizeof narrow, &narrow, sizeof narrow))
        return false;
    *segment = (Elf64_Phdr){
        .p_type = narrow.p_type, .p_offset = narrow.p_offset, .p_filesz = narrow.p_filesz};
    return true;
}

static bool read_segment(const struct probe *probe, size_t index, Elf64_Phdr *segment) {
    const Elf64_Ehdr *header = &probe->head.elf;
    if (header->e_ident[EI_CLASS] == ELFCLASS32)
        return read_narrow_segment(probe, index, segment);
    return index < header->e_phnum &&
           read_at(probe, header->e_phoff + index * sizeof *segment, segment, sizeof *segment);
}

static bool find_segment(const struct probe *probe, Elf64_Word type, Elf64_Phdr *segment) {
    for (size_t i = 0; read_segment(probe, i, segment); i++)
        if (segment->p_type == type)
            return true;
    return false;
}

bool probe_has_segment(const struct probe *probe, Elf64_Word type) {
    Elf64_Phdr segment;
    return find_segment(probe, type, &segment);
}

bool probe_loader_path(const struct probe *probe, char *path, size_t capacity) {
    Elf64_Phdr segment;
    if (!find_segment(probe, PT_INTERP, &segment) || segment.p_filesz >= capacity ||
        !read_at(probe, segment.p_offset, path, segment.p_filesz))
        return false;
    path[segment.p_filesz] = '\0';
    return true;
}

struct extent {
    uint64_t offset, size;
};

// Empty when there are none.
static struct extent dynamic_names(const struct probe *probe) {
    Elf64_Phdr segment;
    if (!find_segment(probe, PT_DYNAMIC, &segment))
        return (struct extent){0};
    uint64_t address = 0, size = 0;
    Elf64_Dyn entry;
    for (uint64_t at = 0; at < segment.p_filesz && !(address && size); at += sizeof entry) {
        if (!read_at(probe, segment.p_offset + at, &entry, sizeof entry) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == DT_STRTAB)
            address = entry.d_un.d_ptr;
        if (entry.d_tag == DT_STRSZ)
            size = entry.d_un.d_val;
    }
    for (size_t i = 0; read_segment(probe, i, &segment); i++)
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return (struct extent){segment.p_offset + (address - segment.p_vaddr), size};
    return (struct extent){0};
}

static int leading_number(const char *text) {
    int number = 0;
    for (int digits = 0; digits < 4 && text[digits] >= '0' && text[digits] <= '9'; digits++)
        number = number * 10 + (text[digits] - '0');
    return number;
}

int probe_largest_suffix(const struct probe *probe, const char *prefix) {
    struct extent names = dynamic_names(probe);
    size_t length = strlen(prefix);
    int largest = -1;
    char block[NAMES_PER_READ + 1];
    for (uint64_t at = 0; at < names.size; at += NAMES_PER_READ - NAMES_OVERLAP) {
        size_t size = names.size - at < NAMES_PER_READ ? names.size - at : NAMES_PER_READ;
        if (!read_at(probe, names.offset + at, block, size))
            break;
        block[size] = '\0';
        for (const char *name = block; name < block + size; name += strlen(name) + 1) {
            int number = strncmp(name, prefix, length) ? -1 : leading_number(name + length);
            largest = number > largest ? number : largest;
        }
    }
    return largest;
}
