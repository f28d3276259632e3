#include "symbols/elf_file.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/inputs.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

char *build_id_text(const void *bytes, size_t size) {
    struct buffer text = {0};
    for (size_t i = 0; i < size; i++)
        buffer_printf(&text, "%02x", ((const uint8_t *)bytes)[i]);
    return buffer_take(&text);
}

static struct elf_file *adopt(Elf *elf, const char *path, struct error *error) {
    if (elf_kind(elf) != ELF_K_ELF) {
        elf_end(elf);
        error_set(error, "not an ELF file");
        return NULL;
    }
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    struct elf_file *file = allocate(1, sizeof *file);
    file->elf = elf;
    file->path = copy_text(path);
    file->build_id = build_id_text(id, id_size > 0 ? (size_t)id_size : 0);
    return file;
}

struct elf_file *elf_file_open(const char *path, struct error *error) {
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        error_set(error, "not a regular file");
        return NULL;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }
    elf_version(EV_CURRENT);
    bool regular = !fstat(descriptor, &status) && S_ISREG(status.st_mode);
    Elf *elf = regular ? elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL) : NULL;
    elf_cntl(elf, ELF_C_FDREAD); // reads the file now only if it could not be mapped
    close(descriptor);
    struct elf_file *file = adopt(elf, path, error);
    if (file) {
        inputs_add(&status);
        file->size = (uint64_t)status.st_size;
        file->modified_ns = ns_of(status.st_mtim);
    }
    return file;
}

struct elf_file *elf_file_own_vdso(struct error *error) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header) {
        error_set(error, "this kernel has none");
        return NULL;
    }
    // The kernel maps the whole image, which ends with its section headers.
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_of_image(copy_bytes((const char *)header, size), size, "[vdso]", error);
}

struct elf_file *elf_file_of_image(char *image, size_t size, const char *name,
                                   struct error *error) {
    elf_version(EV_CURRENT);
    struct elf_file *file = adopt(elf_memory(image, size), name, error);
    if (file)
        VECTOR_PUSH(file->blocks, image);
    else
        free(image);
    return file;
}

struct elf_file *elf_file_embedded(const struct elf_file *outer) {
    GElf_Shdr header;
    const Elf_Data *xz = elf_rawdata(elf_file_section(outer, ".gnu_debugdata", &header), NULL);
    int copy = xz ? memfd_create("debugdata", MFD_CLOEXEC) : -1;
    if (copy < 0)
        return NULL;
    // libdw unpacks xz, but only from a descriptor.
    bool copied = write(copy, xz->d_buf, xz->d_size) == (ssize_t)xz->d_size;
    Elf *elf = copied ? dwelf_elf_begin(copy) : NULL;
    elf_cntl(elf, ELF_C_FDREAD);
    close(copy);
    struct error ignored;
    return adopt(elf, outer->path, &ignored);
}

void elf_file_close(struct elf_file *file) {
    if (!file)
        return;
    elf_end(file->elf);
    for (size_t i = 0; i < file->blocks.count; i++)
        free(file->blocks.items[i]);
    VECTOR_FREE(file->blocks);
    free(file->path);
    free(file->build_id);
    free(file);
}

const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header) {
    size_t names;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) ? NULL : elf_strptr(file->elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header) {
    while ((section = elf_nextscn(file->elf, section)))
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS)
            break;
    return section;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, header));)
        if (!strcmp(elf_file_section_name(file, header), name))
            return section;
    return NULL;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, unsigned type, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, header));)
        if (header->sh_type == type)
            return section;
    return NULL;
}

Elf_Scn *elf_file_section_at(const struct elf_file *file, uint64_t address, GElf_Shdr *header) {
    for (Elf_Scn *section = NULL; (section = elf_file_next_section(file, section, header));)
        if ((header->sh_flags & SHF_ALLOC) && address - header->sh_addr < header->sh_size)
            return section;
    return NULL;
}
