// A gperftools CPU profile, named from the binaries that its memory map lists.
#include "base/text.h"
#include "formats/gperftools/records.h"
#include "symbols/symbols.h"

#include <sys/stat.h>

enum {
    MOST_MAPPINGS = 20000 // of code
};

struct mapping {
    uint64_t start, end, offset;
    char *path;
    bool is_program;
    struct binary *binary; // opened when first needed
};

struct address_map {
    struct profile *profile;
    const struct input *input;
    struct symbolizer *symbolizer;
    VECTOR(struct mapping) mappings;
};

static bool recognise(const struct preview *preview) {
    struct records records;
    return records_open(&records, preview->bytes, preview->size);
}

static bool parse_mapping(char *line, struct mapping *mapping, bool *executable) {
    const char *next = line;
    if (!take_hex(&next, &mapping->start) || !take_text(&next, "-") ||
        !take_hex(&next, &mapping->end))
        return false;
    next = skip_blanks(next);
    if (strnlen(next, 5) < 5)
        return false;
    *executable = next[2] == 'x';
    next += 4;
    if (!take_hex(&next, &mapping->offset))
        return false;
    for (int skipped = 0; skipped < 2; skipped++) // the device and the inode
        next = skip_blanks(next) + strcspn(skip_blanks(next), " \t");
    mapping->path = trim(line + (next - line));
    return *mapping->path;
}

static int by_start(const void *left, const void *right) {
    const struct mapping *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static int against_mapping(const void *key, const void *item) {
    const uint64_t *address = key;
    const struct mapping *mapping = item;
    return *address < mapping->start ? -1 : *address >= mapping->end;
}

static struct mapping *mapping_at(const struct address_map *map, uint64_t address) {
    return map->mappings.count ? bsearch(&address, map->mappings.items, map->mappings.count,
                                         sizeof(struct mapping), against_mapping)
                               : NULL;
}

// False if there are too many.
static bool read_mappings(struct address_map *map, char *text) {
    const char *program = NULL;
    for (char *line; (line = strsep(&text, "\n"));) {
        struct mapping mapping = {0};
        bool executable;
        if (!parse_mapping(line, &mapping, &executable))
            continue;
        if (!program && mapping.path[0] != '[' && !strstr(text_base_name(mapping.path), ".so"))
            program = mapping.path;
        mapping.is_program = program && !strcmp(program, mapping.path);
        if (executable)
            VECTOR_PUSH(map->mappings, mapping);
        if (map->mappings.count > MOST_MAPPINGS)
            return false;
    }
    if (map->mappings.count)
        qsort(map->mappings.items, map->mappings.count, sizeof(struct mapping), by_start);
    if (program)
        profile_set_fact(map->profile, FACT_PROGRAM, text_base_name(program));
    return true;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// The user's word comes before the recorded path. The caller frees the result.
static char *locate(const struct read_options *options, const struct mapping *mapping) {
    const char *name = text_base_name(mapping->path);
    if (options->binary && mapping->is_program)
        return copy_text(options->binary);
    for (size_t i = 0; i < 2 * options->search_path.count; i++) {
        char *path =
            format_text("%s/%s", options->search_path.items[i / 2], i % 2 ? name : mapping->path);
        if (is_file(path))
            return path;
        free(path);
    }
    return copy_text(mapping->path);
}

static void open_binary(struct address_map *map, struct mapping *mapping) {
    char *path = locate(input_options(map->input), mapping);
    const char *source = input_path(map->input);
    struct stat binary, profile;
    mapping->binary = symbolizer_open(map->symbolizer, (struct binary_identity){.path = path});
    if (path[0] != '[' && stat(path, &binary) != 0)
        profile_warn(map->profile, "If binaries have moved, name the program with --binary and its "
                                   "libraries' folders with --search-path.");
    else if (path[0] != '[' && source && !stat(source, &profile) &&
             binary.st_mtime > profile.st_mtime)
        profile_warn(map->profile,
                     "%s is newer than the profile. If it was rebuilt, its names are wrong: "
                     "gperftools records no build id.",
                     path);
    free(path);
}

static uint32_t place(void *context, struct table *table, uint32_t node, uint64_t address,
                      bool is_leaf) {
    struct address_map *map = context;
    struct binary *binary = NULL;
    address -= !is_leaf; // from the return address to the call
    struct mapping *mapping = mapping_at(map, address);
    if (mapping) {
        if (!mapping->binary)
            open_binary(map, mapping);
        binary = mapping->binary;
        address += mapping->offset - mapping->start;
        if (!symbolizer_code_address(binary, address, &address) && is_file(mapping->path)) {
            profile_warn(
                map->profile,
                "%s is not the file that was profiled: it has no code at some sampled addresses.",
                mapping->path);
            binary = NULL;
        }
    }
    struct frame_chain chain = symbolizer_resolve(map->symbolizer, binary, address);
    for (size_t i = 0; i < chain.count; i++)
        node = table_child(table, node, chain.frames[i]);
    return node;
}

static struct profile *read_binary(struct input *input, struct error *error) {
    const uint8_t *bytes;
    size_t size;
    struct records records;
    const char *program = input_options(input)->binary;
    if (program && !is_file(program)) {
        error_set(error, "--binary: %s is not a file", program);
        return NULL;
    }
    if (!input_bytes(input, &bytes, &size, error) || !records_open(&records, bytes, size))
        return NULL;
    struct profile *profile = foreign_profile("gperftools");
    struct address_map map = {
        .profile = profile, .input = input, .symbolizer = symbolizer_new(profile)};
    char *text =
        copy_bytes((const char *)bytes + records.text, records.text ? size - records.text : 0);
    bool valid = read_mappings(&map, text)
                     ? records_read(&records, profile, place, &map, error)
                     : fail(error, "byte %zu: the memory map has over %d stretches of code",
                            records.text, MOST_MAPPINGS);
    symbolizer_free(map.symbolizer);
    VECTOR_FREE(map.mappings);
    free(text);
    return foreign_result(profile, valid);
}

const struct reader reader_gperftools = {
    .name = "gperftools", .recognise = recognise, .read = read_binary};
