// The output of `pprof --raw`: a table of symbols, and then the binary profile.
#include "base/text.h"
#include "formats/gperftools/records.h"
#include "names/names.h"

#define PROFILE_MARK "\n--- profile\n"

struct symbols {
    struct profile *profile;
    struct id_map first_frame; // by address
    VECTOR(uint32_t) frames;   // outermost first, each list ended by NO_ID
};

// "--" joins inlined functions, and is also an operator's name.
static char *find_joint(char *names) {
    for (char *joint = names; (joint = strstr(joint, "--")); joint += 2)
        if (joint - names < 8 || memcmp(joint - 8, "operator", 8) != 0)
            return joint;
    return NULL;
}

static void drop_address(char *name) {
    char *open = strrchr(name, '<');
    const char *next = open ? open + 1 : "";
    uint64_t address;
    if (strlen(next) >= 9 && is_digit(*next) && take_hex(&next, &address) && !strcmp(next, ">"))
        *open = '\0';
}

// As in pprof, a function's inlined copies are a row of their own.
static uint32_t frame_named(struct profile *profile, const char *signature, uint32_t flags) {
    AUTO_FREE char *plain = name_without_arguments(signature);
    const char *mark = flags ? " (inline)" : "";
    struct function function = {.module = NO_ID};
    function.name = profile_take_text(profile, format_text("%s%s", plain, mark));
    function.full_name = profile_take_text(profile, format_text("%s%s", signature, mark));
    return profile_frame(
        profile, (struct frame){.function = profile_function(profile, function), .flags = flags});
}

// False if too many functions are inlined there.
static bool read_symbol(struct symbols *symbols, char *line) {
    const char *next = line;
    uint64_t address;
    if (take_text(&next, "binary="))
        profile_set_fact(symbols->profile, FACT_PROGRAM, text_base_name(next));
    if (!text_starts_with(line, "0x") || !take_hex(&next, &address))
        return true;
    size_t first = symbols->frames.count;
    id_map_intern(&symbols->first_frame, address, (uint32_t)first);
    uint32_t flags = 0;
    for (char *name = skip_blanks(next); name; flags = FRAME_INLINED) {
        if (symbols->frames.count - first == MOST_INLINED)
            return false;
        char *joint = find_joint(name);
        if (joint)
            *joint = '\0';
        drop_address(name);
        VECTOR_PUSH(symbols->frames, frame_named(symbols->profile, name, flags));
        name = joint ? joint + 2 : NULL;
    }
    VECTOR_PUSH(symbols->frames, NO_ID);
    return true;
}

// In this form return addresses have been moved to their calls already.
static uint32_t place(void *context, struct table *table, uint32_t node, uint64_t address,
                      bool is_leaf) {
    struct symbols *symbols = context;
    uint32_t first = id_map_find(&symbols->first_frame, address);
    if (first == NO_ID && !is_leaf)
        first = id_map_find(&symbols->first_frame, address - 1);
    if (first == NO_ID)
        return table_child(table, node,
                           profile_named_frame(symbols->profile, KIND_NAMELESS, "[unknown]"));
    for (const uint32_t *frame = &symbols->frames.items[first]; *frame != NO_ID; frame++)
        node = table_child(table, node, *frame);
    return node;
}

static bool read_raw(struct input *input, struct profile *profile, struct error *error) {
    const uint8_t *bytes;
    size_t size;
    if (!input_bytes(input, &bytes, &size, error))
        return false;
    const uint8_t *mark = memmem(bytes, size, PROFILE_MARK, strlen(PROFILE_MARK));
    size_t start = mark ? (size_t)(mark - bytes) + strlen(PROFILE_MARK) : size;
    struct records records;
    if (!records_open(&records, bytes + start, size - start))
        return fail(error, "byte %zu: no CPU profile follows the symbols", start);
    // pprof writes a period of one microsecond, whatever the real one was.
    records.period = records.period > 1.5e-6 ? records.period : 0;
    if (records.end == records.size) // this form has no end mark
        records.text = records.end;
    struct symbols symbols = {.profile = profile};
    AUTO_FREE char *text = copy_bytes((const char *)bytes, start);
    bool valid = true;
    for (char *rest = text, *line; valid && (line = strsep(&rest, "\n"));)
        valid =
            read_symbol(&symbols, line) || fail(error, "byte %td: " TOO_MUCH_INLINED, line - text);
    records.origin = start;
    valid = valid && records_read(&records, symbols.profile, place, &symbols, error);
    id_map_free(&symbols.first_frame);
    VECTOR_FREE(symbols.frames);
    return valid;
}

const struct reader reader_gperftools_raw = {
    .name = "gperftools-raw", .signature = "--- symbol\n", .read = read_raw};
