#include "symbols/hidden_names.h"

#include "base/text.h"

#include <string.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    CONDITIONAL = 0x0f, // and then 0x80 to 0x8f
    DISTANCE_SIZE = 4,
};

static bool branches_to(const struct elf_file *file, GElf_Sym function, uint64_t target) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_at(file, function.st_value, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return false;
    uint64_t start = function.st_value - header.sh_addr;
    if (start > data->d_size || function.st_size > data->d_size - start)
        return false;
    const uint8_t *code = (const uint8_t *)data->d_buf + start;
    for (uint64_t next = 1 + DISTANCE_SIZE; next <= function.st_size; next++) {
        const uint8_t *operation = code + next - DISTANCE_SIZE - 1;
        int32_t distance;
        memcpy(&distance, operation + 1, sizeof distance);
        bool branches = *operation == CALL || *operation == JUMP ||
                        (operation > code && operation[-1] == CONDITIONAL && *operation >> 4 == 8);
        if (branches && function.st_value + next + (uint64_t)(int64_t)distance == target)
            return true;
    }
    return false;
}

// libgomp's locks and barriers all end in a jump to where they wait, which takes their frames off
// the stack. A critical section calls nothing else.
const char *hidden_name(const struct binary *binary, uint64_t start) {
    if (!binary->file || !text_starts_with(text_base_name(binary->identity.path), "libgomp"))
        return NULL;
    const struct ranges *code = &binary->symbols.code;
    for (size_t i = 0; i < code->all.count; i++) {
        struct symbol symbol = symbol_table_find(&binary->symbols, code->all.items[i].start);
        if (symbol.name && text_starts_with(symbol.name, "GOMP_critical_start") &&
            branches_to(binary->file, symbol.entry, start))
            return "gomp_mutex_lock_slow";
    }
    return NULL;
}
