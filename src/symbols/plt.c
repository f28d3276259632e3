#include "symbols/plt.h"

#include "base/text.h"
#include "symbols/arch/processor.h"

static uint64_t slot_at(const struct elf_file *file, const struct processor *processor,
                        uint64_t address) {
    GElf_Shdr header;
    Elf_Scn *section = processor ? elf_file_section_at(file, address, &header) : NULL;
    if (!section || !text_starts_with(elf_file_section_name(file, &header), ".plt"))
        return 0;
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf)
        return 0;
    return processor->slot_of_stub((struct code_span){data->d_buf, data->d_size, header.sh_addr},
                                   &header, address);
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
    const struct processor *processor = file ? processor_of(file->elf) : NULL;
    uint64_t slot = slot_at(file, processor, address);
    for (size_t i = 0; slot && i < COUNT_OF(tables); i++) {
        GElf_Shdr header;
        GElf_Rela relocation;
        Elf_Scn *section = elf_file_section(file, tables[i], &header);
        if (!section || !find_relocation(elf_getdata(section, NULL), slot, &relocation))
            continue;
        // Such a relocation holds the address of the code that picks a function for this CPU.
        if (GELF_R_TYPE(relocation.r_info) == processor->to_chosen_function)
            return symbol_table_find(symbols, (uint64_t)relocation.r_addend).name;
        return dynamic_name(file->elf, header.sh_link, GELF_R_SYM(relocation.r_info));
    }
    return NULL;
}
