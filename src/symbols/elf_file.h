// An ELF file mapped into memory, with no descriptor left open.
#ifndef NESTPROF_SYMBOLS_ELF_FILE_H
#define NESTPROF_SYMBOLS_ELF_FILE_H

#include "base/error.h"
#include "base/vector.h"

#include <gelf.h>

struct elf_file {
    Elf *elf;
    char *path;
    char *build_id; // hexadecimal; "" when there is none
    uint64_t size, modified_ns;
    VECTOR(void *) blocks; // that `elf` reads and does not own: inflated sections, or the vDSO
};

// NULL for anything but a regular ELF file. Never waits on a pipe or opens a device.
struct elf_file *elf_file_open(const char *path, struct error *error);
// Takes `image`, even on failure.
struct elf_file *elf_file_of_image(char *image, size_t size, const char *name, struct error *error);
struct elf_file *elf_file_own_vdso(struct error *error);
// The symbols that Fedora and RHEL leave in a stripped file, as MiniDebugInfo; or NULL.
struct elf_file *elf_file_embedded(const struct elf_file *outer);
void elf_file_close(struct elf_file *file); // accepts NULL

// These return NULL when there is no such section with contents. `header` is filled on success.
Elf_Scn *elf_file_next_section(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, unsigned type, GElf_Shdr *header);
Elf_Scn *elf_file_section_at(const struct elf_file *file, uint64_t address, GElf_Shdr *header);
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header); // or ""

char *build_id_text(const void *bytes, size_t size); // the caller frees it

#endif
