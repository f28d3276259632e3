#include "symbols/generated.h"

#include "base/text.h"
#include "names/generated.h"
#include "symbols/arch/processor.h"
#include "symbols/functions.h"

#include <string.h>

static uint32_t generated_module(struct profile *profile) {
    return profile_module(profile,
                          (struct module){.path = profile_text(profile, GENERATED_MODULE_NAME)});
}

// In a relocatable object, a symbol counts from the start of its section.
static void place_symbols(Elf *elf, Elf_Data *symbols) {
    GElf_Sym symbol;
    GElf_Shdr home;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++)
        if (gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home)) {
            symbol.st_value += home.sh_addr;
            gelf_update_sym(symbols, i, &symbol);
        }
}

static void relocate(const struct processor *processor, Elf_Data *target, Elf_Data *relocations,
                     Elf_Data *symbols) {
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; target && target->d_buf && gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        size_t size = type == processor->to_word ? 8 : type == processor->to_half_word ? 4 : 0;
        if (size > target->d_size || relocation.r_offset > target->d_size - size ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        uint64_t value = symbol.st_value + (uint64_t)relocation.r_addend;
        memcpy((char *)target->d_buf + relocation.r_offset, &value, size);
    }
}

// The compiler has set each section's address, and left the rest to the debugger.
static void finish_linking(struct elf_file *file) {
    GElf_Ehdr elf;
    GElf_Shdr header, target_header;
    Elf_Data *symbols = elf_getdata(elf_file_section_of_type(file, SHT_SYMTAB, &header), NULL);
    if (!symbols || !gelf_getehdr(file->elf, &elf) || elf.e_type != ET_REL)
        return;
    place_symbols(file->elf, symbols);
    const struct processor *processor = processor_of(file->elf);
    for (Elf_Scn *section = NULL;
         processor && (section = elf_file_next_section(file, section, &header));) {
        Elf_Scn *target = header.sh_type == SHT_RELA ? elf_getscn(file->elf, header.sh_info) : NULL;
        if (gelf_getshdr(target, &target_header) &&
            text_starts_with(elf_file_section_name(file, &target_header), ".debug_"))
            relocate(processor, elf_getdata(target, NULL), elf_getdata(section, NULL), symbols);
    }
}

struct binary *generated_object_open(struct profile *profile, char *image, size_t size) {
    struct error ignored;
    struct binary *binary = binary_new(
        profile, (struct binary_identity){.path = GENERATED_MODULE_NAME, .build_id = ""});
    binary->module = generated_module(profile);
    binary->is_generated = true;
    binary->file = elf_file_of_image(image, size, GENERATED_MODULE_NAME, &ignored);
    if (binary->file) {
        finish_linking(binary->file);
        binary->debug_info = debug_info_open(binary->file);
        symbol_table_read(&binary->symbols, binary->file, SHT_SYMTAB);
    }
    return binary;
}

void generated_object_free(struct binary *object) {
    binary_free(object);
}

// Such a name may be any text, so unlike a symbol it is not cut at a parenthesis.
uint32_t generated_function(struct profile *profile, const char *symbol) {
    struct binary home = {
        .profile = profile, .module = generated_module(profile), .is_generated = true};
    AUTO_FREE char *julia = julia_name(symbol);
    if (julia || text_starts_with(symbol, "_Z") || is_generated_wrapper(symbol))
        return function_named(&home, symbol);
    return profile_function(profile, (struct function){.name = profile_text(profile, symbol),
                                                       .module = home.module,
                                                       .kind = KIND_FUNCTION});
}

bool generated_is_wrapper(struct binary *binary, uint64_t address) {
    const char *symbol =
        binary && binary->is_generated ? binary_symbol(binary, address).name : NULL;
    return symbol && is_generated_wrapper(symbol);
}
