#include "formats/nprof/extra_sections.h"
#include "formats/nprof/index.h"
#include "formats/nprof/nprof.h"
#include "formats/nprof/sections.h"

struct reader {
    const struct container *container;
    struct profile *profile;
    size_t shared_read;
    struct indexed_file *indexed; // or NULL, to load every cell
    bool meanings_read, index_read;
};

static bool is_known(const struct section *section) {
    for (size_t i = 0; i < SHARED_SECTION_COUNT; i++)
        if (section_is(section, shared_sections[i].type))
            return true;
    return section_is(section, MEANINGS_SECTION) || section_is(section, NOTE_SECTION) ||
           section_is(section, LIFE_SECTION) || section_is(section, TABLE_SECTION) ||
           section_is(section, SERIES_SECTION) || section_is(section, HEAP_SECTION);
}

// A reader that loads only some ranks relies on the directory's bounds.
static void decode_block(struct cursor *in, const struct section *section,
                         struct profile *profile) {
    struct table *table = profile->tables.items[section->table];
    size_t first = table->series.count;
    decode_series(in, table);
    for (size_t i = first; i < table->series.count; i++) {
        uint32_t thread = table->series.items[i].thread;
        uint32_t rank =
            thread < profile->threads.count ? profile->threads.items[thread].rank : NO_ID;
        if (rank < section->first_rank || rank > section->last_rank)
            cursor_fail(in, "a series is outside the ranks that the directory states");
    }
}

static void decode(struct reader *reader, const struct section *section, struct cursor *in) {
    struct profile *profile = reader->profile;
    if (reader->shared_read < SHARED_SECTION_COUNT) {
        shared_sections[reader->shared_read++].decode(in, profile);
    } else if (section_is(section, MEANINGS_SECTION)) {
        decode_meanings(in, profile);
        reader->meanings_read = true;
    } else if (section_is(section, NOTE_SECTION)) {
        decode_notes(in, profile);
    } else if (section_is(section, LIFE_SECTION)) {
        decode_lives(in, profile);
    } else if (section_is(section, HEAP_SECTION)) {
        decode_heaps(in, profile);
    } else if (section_is(section, TABLE_SECTION)) {
        decode_table(in, profile);
    } else if (section_is(section, SERIES_SECTION)) {
        decode_block(in, section, profile);
    } else {
        decode_index(in, profile, reader->indexed);
        reader->index_read = true;
    }
}

static bool check_order(const struct reader *reader, const struct section *section,
                        struct error *error) {
    if (reader->shared_read < SHARED_SECTION_COUNT) {
        const char *expected = shared_sections[reader->shared_read].type;
        return section_is(section, expected) || fail(error, "section %s must come first", expected);
    }
    size_t tables = reader->profile->tables.count;
    bool in_order = section_is(section, TABLE_SECTION)    ? section->table == tables
                    : section_is(section, SERIES_SECTION) ? section->table < tables
                    : section_is(section, NOTE_SECTION) || section_is(section, HEAP_SECTION) ||
                            section_is(section, LIFE_SECTION)
                        ? tables == 0
                    : section_is(section, MEANINGS_SECTION) ? !reader->meanings_read
                                                            : section_is(section, INDEX_SECTION);
    return (in_order && !reader->index_read) || fail(error, "it is repeated or out of order");
}

static bool read_section(struct reader *reader, const struct section *section,
                         struct error *error) {
    if (reader->shared_read == SHARED_SECTION_COUNT && set_of_section(reader->profile, section))
        return read_extras(reader->profile, reader->container, section, reader->indexed, error);
    if (!is_known(section) && !(reader->indexed && section_is(section, INDEX_SECTION)))
        return !(section->flags & SECTION_REQUIRED) ||
               fail(error, "it is required and unknown to this version; use a newer nestprof");
    if (!check_order(reader, section, error))
        return false;
    if (reader->indexed && section_is(section, SERIES_SECTION))
        return true;
    struct cursor in;
    if (!container_expand(reader->container, section, &in, error))
        return false;
    decode(reader, section, &in);
    return container_end_section(&in, error);
}

static bool read_sections(struct reader *reader, struct error *error) {
    for (size_t i = 0; i < reader->container->sections.count; i++) {
        const struct section *section = &reader->container->sections.items[i];
        if (!read_section(reader, section, error))
            return fail_in_section(error, section);
    }
    return reader->shared_read == SHARED_SECTION_COUNT ||
           fail(error, "section %s is missing", shared_sections[reader->shared_read].type);
}

static struct profile *read_profile(const struct container *container, struct indexed_file *indexed,
                                    struct error *error) {
    // No format yet, so that the file's strings keep their ids.
    struct reader reader = {.container = container, .profile = profile_new(""), .indexed = indexed};
    if (!read_sections(&reader, error)) {
        profile_free(reader.profile);
        return NULL;
    }
    if (!reader.meanings_read)
        supply_meanings(reader.profile);
    reader.profile->format = profile_text(reader.profile, NPROF_FORMAT);
    return reader.profile;
}

struct profile *nprof_read(const uint8_t *bytes, size_t size, struct error *error) {
    struct container container;
    struct profile *profile = NULL;
    if (container_open(&container, bytes, size, error) && container_check(&container, error))
        profile = read_profile(&container, NULL, error);
    container_close(&container);
    return profile;
}

static bool has_index(const struct container *container) {
    for (size_t i = 0; i < container->sections.count; i++)
        if (section_is(&container->sections.items[i], INDEX_SECTION))
            return true;
    return false;
}

struct profile *nprof_open(int descriptor, const char *path, bool skim, struct error *error) {
    struct indexed_file *source = allocate(1, sizeof *source);
    struct container *container = &source->container;
    source->path = copy_text(path);
    bool opened = input_file_from(&source->file, descriptor, error) &&
                  container_open(container, source->file.bytes, source->file.size, error);
    container->mapped = source->file.mapped;
    bool indexed = has_index(container);
    struct profile *profile = NULL;
    if (opened && ((indexed && skim) || container_check(container, error)))
        profile = read_profile(container, indexed ? source : NULL, error);
    if (profile && indexed) {
        profile->source = source;
        profile->free_source = indexed_file_free;
    } else {
        indexed_file_free(source);
    }
    return profile;
}
