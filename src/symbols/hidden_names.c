#include "symbols/hidden_names.h"

#include "base/text.h"
#include "names/python.h"

#include <string.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    CONDITIONAL = 0x0f, // and then 0x80 to 0x8f
    DISTANCE_SIZE = 4,
    SMALLEST_COLLECTOR = 3000, // bytes
};

// NULL if the file lacks some of it.
static const uint8_t *code_of(const struct elf_file *file, GElf_Sym function) {
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section_at(file, function.st_value, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return NULL;
    uint64_t start = function.st_value - header.sh_addr;
    if (start > data->d_size || function.st_size > data->d_size - start)
        return NULL;
    return (const uint8_t *)data->d_buf + start;
}

static bool branches_to(const struct elf_file *file, GElf_Sym function, uint64_t target) {
    const uint8_t *code = code_of(file, function);
    for (uint64_t next = 1 + DISTANCE_SIZE; code && next <= function.st_size; next++) {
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

// Of size 0 if there is none.
static GElf_Sym function_named(const struct binary *binary, const char *prefix) {
    const struct ranges *code = &binary->symbols.code;
    for (size_t i = 0; i < code->all.count; i++) {
        struct symbol symbol = symbol_table_find(&binary->symbols, code->all.items[i].start);
        if (symbol.name && text_starts_with(symbol.name, prefix))
            return symbol.entry;
    }
    return (GElf_Sym){0};
}

// A binary has one function whose calls give the others away, so one search serves.
static GElf_Sym telltale(struct binary *binary, const char *prefix) {
    if (!binary->telltale_sought)
        binary->telltale = function_named(binary, prefix);
    binary->telltale_sought = true;
    return binary->telltale;
}

// By the unwind tables; of size 0 if there is none.
static GElf_Sym nameless_function_at(const struct binary *binary, uint64_t start) {
    const struct range *bounds = ranges_find(&binary->bounds, start);
    if (!bounds || bounds->start != start || symbol_table_find(&binary->symbols, start).name)
        return (GElf_Sym){0};
    return (GElf_Sym){.st_value = start, .st_size = bounds->end - start};
}

static GElf_Sym largest_nameless_callee(const struct binary *binary, GElf_Sym caller) {
    const uint8_t *code = code_of(binary->file, caller);
    GElf_Sym largest = {0};
    for (uint64_t next = 1 + DISTANCE_SIZE; code && next <= caller.st_size; next++) {
        if (code[next - DISTANCE_SIZE - 1] != CALL)
            continue;
        int32_t distance;
        memcpy(&distance, code + next - DISTANCE_SIZE, sizeof distance);
        GElf_Sym callee =
            nameless_function_at(binary, caller.st_value + next + (uint64_t)(int64_t)distance);
        largest = callee.st_size > largest.st_size ? callee : largest;
    }
    return largest;
}

// Python's collector is one large function. PyGC_Collect calls it, perhaps through a small one.
static bool is_python_collector(struct binary *binary, uint64_t start) {
    if (nameless_function_at(binary, start).st_size < SMALLEST_COLLECTOR)
        return false;
    GElf_Sym callee = largest_nameless_callee(binary, telltale(binary, "PyGC_Collect"));
    if (callee.st_size < SMALLEST_COLLECTOR)
        callee = largest_nameless_callee(binary, callee);
    return callee.st_value == start;
}

const char *hidden_name(struct binary *binary, uint64_t start) {
    const char *file = text_base_name(binary->identity.path);
    if (!binary->file)
        return NULL;
    // libgomp's locks and barriers all end in a jump to where they wait, which takes their frames
    // off the stack. A critical section calls nothing else.
    if (text_starts_with(file, "libgomp") &&
        branches_to(binary->file, telltale(binary, "GOMP_critical_start"), start))
        return "gomp_mutex_lock_slow";
    return python_is_interpreter(file) && is_python_collector(binary, start) ? "gc_collect_main"
                                                                             : NULL;
}
