// A gperftools CPU profile, named from the binaries that its memory map lists.
#include "formats/gperftools/rebuilds.h"
#include "symbols/symbols.h"

struct naming {
    struct profile *profile;
    struct memory_map map;
    struct symbolizer *symbolizer;
    struct binary **binaries; // by file, each opened when first needed
};

static bool recognise(const struct preview *preview) {
    struct records records;
    return records_open(&records, preview->bytes, preview->size);
}

static struct binary *binary_of(struct naming *naming, uint32_t file) {
    if (naming->binaries[file])
        return naming->binaries[file];
    struct binary_identity identity = {.path = mapped_file_path(&naming->map, file),
                                       .is_rebuilt = naming->map.files.items[file].is_rebuilt};
    if (identity.path[0] != '[' && !is_regular_file(identity.path))
        profile_warn(naming->profile,
                     "If binaries have moved, name the program with --binary and its "
                     "libraries' folders with --search-path.");
    return naming->binaries[file] = symbolizer_open(naming->symbolizer, identity);
}

static uint32_t place(void *context, struct table *table, uint32_t node, uint64_t address,
                      bool is_leaf) {
    struct naming *naming = context;
    struct binary *binary = NULL;
    address -= !is_leaf; // from the return address to the call
    const struct mapping *mapping = mapping_at(&naming->map, address);
    if (mapping) {
        const struct mapped_file *file = &naming->map.files.items[mapping->file];
        binary = binary_of(naming, mapping->file);
        address += mapping->offset - mapping->start;
        if (!symbolizer_code_address(binary, address, &address) && !file->is_rebuilt &&
            is_regular_file(file->path))
            binary = NULL;
    }
    struct frame_chain chain = symbolizer_resolve(naming->symbolizer, binary, address);
    for (size_t i = 0; i < chain.count; i++)
        node = table_child(table, node, chain.frames[i]);
    return node;
}

static bool read_samples(struct naming *naming, const struct records *records,
                         struct error *error) {
    find_rebuilds(&naming->map, records, naming->profile);
    naming->symbolizer = symbolizer_new(naming->profile);
    naming->binaries = allocate(naming->map.files.count, sizeof(struct binary *));
    bool valid = records_read(records, naming->profile, place, naming, error);
    free((void *)naming->binaries);
    symbolizer_free(naming->symbolizer);
    return valid;
}

static bool read_binary(struct input *input, struct profile *profile, struct error *error) {
    const uint8_t *bytes;
    size_t size;
    struct records records;
    const char *program = input_options(input)->binary;
    if (program && !is_regular_file(program))
        return fail(error, "--binary: %s is not a file", program);
    if (!input_bytes(input, &bytes, &size, error) || !records_open(&records, bytes, size))
        return false;
    struct naming naming = {.profile = profile, .map = {.input = input}};
    AUTO_FREE char *text =
        copy_bytes((const char *)bytes + records.text, records.text ? size - records.text : 0);
    bool valid = memory_map_read(&naming.map, text, profile)
                     ? read_samples(&naming, &records, error)
                     : fail(error, "byte %zu: the memory map has over %d stretches of code",
                            records.text, MOST_MAPPINGS);
    memory_map_free(&naming.map);
    return valid;
}

const struct reader reader_gperftools = {
    .name = "gperftools", .recognise = recognise, .read = read_binary};
