#include "symbols/plt.h"

#include "base/text.h"

#include <string.h>

// An x86-64 stub is "[endbr64] [bnd] jmp *slot(%rip)". Returns the slot's address, or 0.
static uint64_t slot_of_stub(const uint8_t *stub, size_t size, uint64_t address) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, jump[] = {0xff, 0x25};
    int32_t distance;
    size_t at = memcmp(stub, endbr64, sizeof endbr64) ? 0 : sizeof endbr64;
    at += stub[at] == bnd;
    size_t end = at + sizeof jump + sizeof distance;
    if (end > size || memcmp(stub + at, jump, sizeof jump) != 0)
        return 0;
    memcpy(&distance, stub + at + sizeof jump, sizeof distance);
    return address + end + (uint64_t)(int64_t)distance;
}

static uint64_t slot_at(const struct elf_file *file, uint64_t address) {
    GElf_Ehdr machine;
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_at(file, address, &header);
    if (!section || !text_starts_with(elf_file_section_name(file, &header), ".plt") ||
        !gelf_getehdr(file->elf, &machine) || machine.e_machine != EM_X86_64)
        return 0;
    Elf_Data *data = elf_rawdata(section, NULL);
    size_t size = header.sh_entsize == 8 || header.sh_addralign == 8 ? 8 : 16;
    uint64_t offset = (address - header.sh_addr) / size * size;
    if (!data || !data->d_buf || offset + size > data->d_size)
        return 0;
    return slot_of_stub((const uint8_t *)data->d_buf + offset, size, header.sh_addr + offset);
}

static bool find_relocation(Elf_Data *relocations, uint64_t slot, GElf_Rela *found) {
    // Slots usually follow the order of their relocations.
    if (gelf_getrela(relocations, 0, found) &&
        gelf_getrela(relocations, (int)((slot - found->r_offset) / 8 % INT32_MAX), found) &&
        found->r_offset == slot)
        return true;
    for (int i = 0; gelf_getrela(relocations, i, found); i++)
        if (found->r_offset == slot)
            return true;
    return false;
}

static const char *dynamic_name(Elf *elf, size_t table, size_t index) {
    GElf_Shdr header;
    GElf_Sym entry;
    Elf_Scn *section = elf_getscn(elf, table);
    if (!gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)index, &entry) || !entry.st_name)
        return NULL;
    return elf_strptr(elf, header.sh_link, entry.st_name);
}

const char *plt_target(const struct elf_file *file, const struct symbol_table *symbols,
                       uint64_t address) {
    static const char *const tables[] = {".rela.plt", ".rela.dyn"};
    uint64_t slot = slot_at(file, address);
    for (size_t i = 0; slot && i < COUNT_OF(tables); i++) {
        GElf_Shdr header;
        GElf_Rela relocation;
        Elf_Scn *section = elf_file_section(file, tables[i], &header);
        if (!section || !find_relocation(elf_getdata(section, NULL), slot, &relocation))
            continue;
        // Such a relocation holds the address of the code that picks a function for this CPU.
        if (GELF_R_TYPE(relocation.r_info) == R_X86_64_IRELATIVE)
            return symbol_table_find(symbols, (uint64_t)relocation.r_addend).name;
        return dynamic_name(file->elf, header.sh_link, GELF_R_SYM(relocation.r_info));
    }
    return NULL;
}
