#include "formats/gperftools/memory_map.h"

#include "base/text.h"

static bool parse_mapping(char *line, struct mapping *mapping, struct mapped_file *file,
                          bool *executable) {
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
    next = skip_blanks(next) + strcspn(skip_blanks(next), " \t"); // the device
    if (!take_integer(&next, &file->inode))
        return false;
    file->recorded_path = trim(line + (next - line));
    return *file->recorded_path;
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

const struct mapping *mapping_at(const struct memory_map *map, uint64_t address) {
    return map->mappings.count ? bsearch(&address, map->mappings.items, map->mappings.count,
                                         sizeof(struct mapping), against_mapping)
                               : NULL;
}

bool memory_map_read(struct memory_map *map, char *text, struct profile *profile) {
    const char *program = NULL;
    AUTO(dictionary_free) struct dictionary paths = {0};
    for (char *line; map->mappings.count <= MOST_MAPPINGS && (line = strsep(&text, "\n"));) {
        struct mapping mapping = {0};
        struct mapped_file file = {0};
        bool executable;
        if (!parse_mapping(line, &mapping, &file, &executable))
            continue;
        const char *path = file.recorded_path;
        if (!program && path[0] != '[' && !strstr(text_base_name(path), ".so"))
            program = path;
        if (!executable)
            continue;
        file.is_program = program && !strcmp(program, path);
        mapping.file = dictionary_intern(&paths, path, strlen(path));
        if (mapping.file == map->files.count)
            VECTOR_PUSH(map->files, file);
        VECTOR_PUSH(map->mappings, mapping);
    }
    if (map->mappings.count)
        qsort(map->mappings.items, map->mappings.count, sizeof(struct mapping), by_start);
    if (program)
        profile_set_fact(profile, FACT_PROGRAM, text_base_name(program));
    return map->mappings.count <= MOST_MAPPINGS;
}

void memory_map_free(struct memory_map *map) {
    for (size_t i = 0; i < map->files.count; i++)
        free(map->files.items[i].path);
    VECTOR_FREE(map->files);
    VECTOR_FREE(map->mappings);
}

// The user's word comes before the recorded path. The caller frees the result.
static char *locate(const struct read_options *options, const struct mapped_file *file) {
    const char *name = text_base_name(file->recorded_path);
    if (options->binary && file->is_program)
        return copy_text(options->binary);
    for (size_t i = 0; i < 2 * options->search_path.count; i++) {
        char *path = format_text("%s/%s", options->search_path.items[i / 2],
                                 i % 2 ? name : file->recorded_path);
        if (is_regular_file(path))
            return path;
        free(path);
    }
    return copy_text(file->recorded_path);
}

const char *mapped_file_path(struct memory_map *map, uint32_t file) {
    struct mapped_file *mapped = &map->files.items[file];
    if (!mapped->path)
        mapped->path = locate(input_options(map->input), mapped);
    return mapped->path;
}
