#include "runtime/api/hidden_variable.h"

#include "runtime/core/descriptors.h"
#include "runtime/core/kernel.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

struct file {
    const char *path;
    long bytes; // their address, or -1
    size_t size;
};

static void map_file(void *data) {
    struct file *file = data;
    long descriptor = syscall(SYS_openat, AT_FDCWD, file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    file->size = (size_t)syscall(SYS_lseek, descriptor, 0L, SEEK_END);
    file->bytes = syscall(SYS_mmap, NULL, file->size, PROT_READ, MAP_PRIVATE, descriptor, 0L);
    syscall(SYS_close, descriptor);
}

// NULL unless all of it is in the file.
static const void *part_of(const struct file *file, uint64_t offset, uint64_t size) {
    if (offset > file->size || size > file->size - offset)
        return NULL;
    return (const char *)file->bytes + offset; // NOLINT(performance-no-int-to-ptr)
}

static bool is_file_of(const struct object *object, const struct file *file,
                       const ElfW(Ehdr) * header) {
    size_t size = object->image->dlpi_phnum * sizeof(ElfW(Phdr));
    const void *segments = header ? part_of(file, header->e_phoff, size) : NULL;
    return segments && !memcmp(segments, object->image->dlpi_phdr, size);
}

static const ElfW(Sym) * find_in_table(const struct file *file, const ElfW(Shdr) * table,
                                       const ElfW(Shdr) * strings, const char *prefix) {
    const ElfW(Sym) *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *names = part_of(file, strings->sh_offset, strings->sh_size);
    size_t length = strlen(prefix);
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++)
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT && symbols[i].st_size &&
            symbols[i].st_name + length <= strings->sh_size &&
            !memcmp(names + symbols[i].st_name, prefix, length))
            return &symbols[i];
    return NULL;
}

static const ElfW(Sym) *
    find_in_file(const struct object *object, const struct file *file, const char *prefix) {
    const ElfW(Ehdr) *header = part_of(file, 0, sizeof *header);
    if (!is_file_of(object, file, header))
        return NULL;
    const ElfW(Shdr) *sections = part_of(file, header->e_shoff, header->e_shnum * sizeof *sections);
    for (int i = 0; sections && i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum)
            return find_in_table(file, &sections[i], &sections[sections[i].sh_link], prefix);
    return NULL;
}

static enum variable_state state_of(const struct object *object, const ElfW(Sym) * symbol) {
    const char *bytes = object_address(object, symbol);
    for (size_t i = 0; i < symbol->st_size; i++) {
        if (!object_holds(object, bytes + i))
            return VARIABLE_UNKNOWN;
        if (bytes[i])
            return VARIABLE_SET;
    }
    return VARIABLE_ZERO;
}

enum variable_state nestprof_private_variable_state(const struct object *object,
                                                    const char *prefix) {
    struct file file = {
        .path = object->is_executable ? "/proc/thread-self/exe" : object->image->dlpi_name,
        .bytes = -1,
    };
    descriptors_use(map_file, &file);
    if (file.bytes == -1)
        return VARIABLE_UNKNOWN;
    const ElfW(Sym) *symbol = find_in_file(object, &file, prefix);
    enum variable_state state = symbol ? state_of(object, symbol) : VARIABLE_UNKNOWN;
    syscall(SYS_munmap, file.bytes, file.size);
    return state;
}
