#include "symbols/function_bounds.h"

#include "base/id_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70
};

// 0 for the encodings of variable size, which no toolchain uses for addresses.
static size_t encoded_size(unsigned encoding, size_t address_size) {
    switch (encoding & FORMAT_BITS & ~(unsigned)DW_EH_PE_signed) {
    case DW_EH_PE_absptr:
        return address_size;
    case DW_EH_PE_udata4:
        return 4;
    case DW_EH_PE_udata8:
        return 8;
    default:
        return 0;
    }
}

static uint64_t read_number(const uint8_t *bytes, size_t size, unsigned encoding) {
    uint64_t wide;
    int32_t narrow;
    if (size == sizeof wide) {
        memcpy(&wide, bytes, sizeof wide);
        return wide;
    }
    memcpy(&narrow, bytes, sizeof narrow);
    return encoding & DW_EH_PE_signed ? (uint64_t)(int64_t)narrow : (uint32_t)narrow;
}

// Each letter of the augmentation owns some of its data, in order; "R" owns the encoding.
static unsigned address_encoding(const Dwarf_CIE *cie, size_t address_size) {
    if (*cie->augmentation != 'z')
        return DW_EH_PE_absptr;
    size_t at = 0;
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        if (!strchr("RPL", *letter))
            continue;
        if (at >= cie->augmentation_data_size)
            return DW_EH_PE_omit;
        unsigned encoding = cie->augmentation_data[at++];
        if (*letter == 'R')
            return encoding;
        if (*letter == 'P' && !encoded_size(encoding, address_size))
            return DW_EH_PE_omit;
        if (*letter == 'P')
            at += encoded_size(encoding, address_size);
    }
    return DW_EH_PE_absptr;
}

// `place` is the address of the entry's first field.
static void add_function(struct ranges *bounds, const Dwarf_FDE *fde, uint64_t place,
                         unsigned encoding, size_t address_size) {
    size_t size = encoded_size(encoding, address_size);
    unsigned base = encoding & BASE_BITS;
    if (!size || fde->end - fde->start < (ptrdiff_t)(2 * size) || (base && base != DW_EH_PE_pcrel))
        return;
    uint64_t start = read_number(fde->start, size, encoding) + (base ? place : 0);
    ranges_add(bounds, start, start + read_number(fde->start + size, size, encoding), 0);
}

void function_bounds_read(const struct elf_file *file, struct ranges *bounds) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".eh_frame", &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    const unsigned char *identity = (const unsigned char *)elf_getident(file->elf, NULL);
    if (!data || !data->d_buf || !identity)
        return;
    size_t address_size = identity[EI_CLASS] == ELFCLASS32 ? 4 : 8;
    AUTO(id_map_free) struct id_map encodings = {0};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next; !dwarf_next_cfi(identity, data, true, at, &next, &entry);
         at = next) {
        if (dwarf_cfi_cie_p(&entry)) {
            id_map_intern(&encodings, at, address_encoding(&entry.cie, address_size));
            continue;
        }
        uint32_t encoding = id_map_find(&encodings, entry.fde.CIE_pointer);
        uint64_t offset = (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
        if (encoding != NO_ID)
            add_function(bounds, &entry.fde, header.sh_addr + offset, encoding, address_size);
    }
    ranges_sort(bounds);
}
