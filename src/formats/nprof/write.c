#include "base/input_file.h"
#include "base/output_file.h"
#include "formats/nprof/container.h"
#include "formats/nprof/nprof.h"
#include "formats/nprof/sections.h"

#include <string.h>

enum {
    BLOCK_NUMBERS = 256 * 1024 // enough to compress well, and quick to load for one rank
};

struct writer {
    const struct profile *profile;
    struct container_writer container;
    struct buffer contents;
};

static struct section required_section(const char *type, uint32_t table) {
    struct section section = {
        .flags = SECTION_REQUIRED, .table = table, .first_rank = NO_ID, .last_rank = NO_ID};
    memcpy(section.type, type, sizeof section.type);
    return section;
}

static bool add_section(struct writer *writer, struct section section, struct error *error) {
    bool ok = container_add(&writer->container, section, &writer->contents, error);
    buffer_truncate(&writer->contents, 0);
    return ok;
}

// How many series from `first` make the next block. Sets the section's bounds on their ranks.
static size_t plan_block(const struct profile *profile, size_t first, struct section *section) {
    const struct table *table = profile->tables.items[section->table];
    size_t end = first;
    section->last_rank = 0;
    for (size_t numbers = 0; end < table->series.count && numbers < BLOCK_NUMBERS; end++) {
        const struct series *series = &table->series.items[end];
        uint32_t rank =
            series->kind == SERIES_THREAD ? profile->threads.items[series->thread].rank : NO_ID;
        if (rank < section->first_rank)
            section->first_rank = rank;
        if (rank > section->last_rank)
            section->last_rank = rank;
        numbers += 1 + series->nodes.count + series->values.count;
    }
    return end - first;
}

static bool add_table(struct writer *writer, uint32_t id, struct error *error) {
    const struct table *table = writer->profile->tables.items[id];
    encode_table(&writer->contents, table);
    bool ok = add_section(writer, required_section(TABLE_SECTION, id), error);
    for (size_t first = 0; ok && first < table->series.count;) {
        struct section section = required_section(SERIES_SECTION, id);
        size_t count = plan_block(writer->profile, first, &section);
        encode_series(&writer->contents, table, first, count);
        ok = add_section(writer, section, error);
        first += count;
    }
    return ok;
}

static bool write_sections(const struct profile *profile, FILE *stream, struct error *error) {
    struct writer writer = {.profile = profile};
    container_begin(&writer.container, stream);
    bool ok = true;
    for (size_t i = 0; ok && i < SHARED_SECTION_COUNT; i++) {
        shared_sections[i].encode(&writer.contents, profile);
        ok = add_section(&writer, required_section(shared_sections[i].type, NO_ID), error);
    }
    for (uint32_t i = 0; ok && i < profile->tables.count; i++)
        ok = add_table(&writer, i, error);
    if (ok)
        container_finish(&writer.container);
    container_writer_free(&writer.container);
    buffer_free(&writer.contents);
    return ok;
}

static bool read_back(FILE *stream, struct error *error) {
    struct input_file file;
    if (!input_file_from(&file, fileno(stream), error))
        return false;
    struct profile *copy = nprof_read(file.bytes, file.size, error);
    bool ok = copy && profile_validate(copy, error);
    profile_free(copy);
    input_file_close(&file);
    return ok;
}

static bool write_and_verify(const struct profile *profile, struct output_file *file,
                             struct error *error) {
    if (!write_sections(profile, file->stream, error))
        return fail_in(error, "cannot write %s", file->path);
    if (!output_file_sync(file, error))
        return false;
    return !file->temporary || read_back(file->stream, error) ||
           fail_in(error, "cannot write %s, which did not read back", file->path);
}

bool nprof_write(const struct profile *profile, const char *path, struct error *error) {
    if (!profile_validate(profile, error))
        return fail_in(error, "cannot write %s", path);
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    if (write_and_verify(profile, &file, error))
        return output_file_commit(&file, error);
    output_file_discard(&file);
    return false;
}
