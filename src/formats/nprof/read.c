#include "formats/nprof/container.h"
#include "formats/nprof/nprof.h"
#include "formats/nprof/sections.h"

#include <string.h>

struct reader {
    struct container container;
    struct profile *profile;
    size_t shared_read;
};

bool nprof_recognise(const uint8_t *bytes, size_t size) {
    return container_recognise(bytes, size);
}

static bool has_type(const struct section *section, const char *type) {
    return !strcmp(section->type, type);
}

static bool is_known(const struct section *section) {
    for (size_t i = 0; i < SHARED_SECTION_COUNT; i++)
        if (has_type(section, shared_sections[i].type))
            return true;
    return has_type(section, TABLE_SECTION) || has_type(section, SERIES_SECTION);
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

static bool decode(struct reader *reader, const struct section *section, struct cursor *in,
                   struct error *error) {
    struct profile *profile = reader->profile;
    if (reader->shared_read < SHARED_SECTION_COUNT) {
        const struct shared_section *expected = &shared_sections[reader->shared_read++];
        if (!has_type(section, expected->type))
            return fail(error, "section %s must come first", expected->type);
        expected->decode(in, profile);
    } else if (has_type(section, TABLE_SECTION) && section->table == profile->tables.count) {
        decode_table(in, profile);
    } else if (has_type(section, SERIES_SECTION) && section->table < profile->tables.count) {
        decode_block(in, section, profile);
    } else {
        return fail(error, "it is repeated or out of order");
    }
    if (cursor_left(in))
        cursor_fail(in, "there is data past the end");
    return cursor_check(in, error) || fail_in(error, "in its contents");
}

static bool read_section(struct reader *reader, const struct section *section,
                         struct error *error) {
    if (!is_known(section))
        return !(section->flags & SECTION_REQUIRED) ||
               fail(error, "it is required and unknown to this version; use a newer nestprof");
    uint8_t *contents = container_expand(&reader->container, section, error);
    if (!contents)
        return false;
    struct cursor in = cursor_over(contents, section->size);
    bool ok = decode(reader, section, &in, error);
    free(contents);
    return ok;
}

static bool read_sections(struct reader *reader, struct error *error) {
    for (size_t i = 0; i < reader->container.sections.count; i++) {
        const struct section *section = &reader->container.sections.items[i];
        if (!read_section(reader, section, error))
            return fail_in_section(error, section);
    }
    return reader->shared_read == SHARED_SECTION_COUNT ||
           fail(error, "section %s is missing", shared_sections[reader->shared_read].type);
}

struct profile *nprof_read(const uint8_t *bytes, size_t size, struct error *error) {
    struct reader reader = {.profile =
                                profile_new("")}; // so that the file's strings keep their ids
    bool ok =
        container_open(&reader.container, bytes, size, error) && read_sections(&reader, error);
    container_close(&reader.container);
    if (!ok) {
        profile_free(reader.profile);
        return NULL;
    }
    reader.profile->format = profile_text(reader.profile, NPROF_FORMAT);
    return reader.profile;
}
