#include "base/output_file.h"
#include "formats/nprof/blocks.h"
#include "formats/nprof/index.h"
#include "formats/nprof/nprof.h"
#include "formats/nprof/sections.h"
#include "model/extra_sets.h"
#include "model/store.h"

struct writer {
    const struct profile *profile;
    struct container_writer container;
    struct buffer contents;
    struct block_sizes blocks;
};

static bool add_section(struct writer *writer, const char *type, uint32_t flags, uint32_t table,
                        struct error *error) {
    bool ok = container_add(&writer->container, section_of_type(type, flags, table),
                            &writer->contents, error);
    buffer_truncate(&writer->contents, 0);
    return ok;
}

static bool add_block(void *context, struct packed_block block, const struct buffer *stored,
                      struct error *error) {
    struct writer *writer = context;
    (void)error;
    container_add_stored(&writer->container, block.section, stored);
    if (section_is(&block.section, SERIES_SECTION))
        VECTOR_PUSH(writer->blocks.series, block.series);
    return true;
}

static bool add_table(struct writer *writer, uint32_t id, struct error *error) {
    encode_table(&writer->contents, writer->profile->tables.items[id]);
    return add_section(writer, TABLE_SECTION, SECTION_REQUIRED, id, error) &&
           pack_blocks(writer->profile, id, add_block, writer, error);
}

static bool add_index(struct writer *writer, struct error *error) {
    const struct summaries *summaries = writer->profile->summaries;
    for (size_t i = 0; i < summaries->list.count; i++) {
        encode_summary(&writer->contents, &summaries->list.items[i]);
        if (!add_section(writer, SUMMARY_SECTION, 0, NO_ID, error))
            return false;
    }
    encode_index(&writer->contents, writer->profile, &writer->blocks);
    return add_section(writer, INDEX_SECTION, 0, NO_ID, error);
}

// Summaries that came with a file are not all loaded, and are left out. Every view of a reduced
// table or of a graph needs all its cells in memory.
static bool merits_index(const struct profile *profile) {
    for (size_t i = 0; i < profile->tables.count; i++)
        if (table_is_reduced(profile->tables.items[i]) ||
            profile->tables.items[i]->shape == SHAPE_GRAPH)
            return false;
    return profile->summaries->list.count && !profile->summaries->load;
}

static bool write_sections(const struct profile *profile, FILE *stream, struct error *error) {
    struct writer writer = {.profile = profile};
    container_begin(&writer.container, stream);
    bool ok = true;
    for (size_t i = 0; ok && i < SHARED_SECTION_COUNT; i++) {
        shared_sections[i].encode(&writer.contents, profile);
        ok = add_section(&writer, shared_sections[i].type, SECTION_REQUIRED, NO_ID, error);
    }
    encode_meanings(&writer.contents, profile);
    ok = ok && add_section(&writer, MEANINGS_SECTION, 0, NO_ID, error);
    if (ok && encode_notes(&writer.contents, profile))
        ok = add_section(&writer, NOTE_SECTION, 0, NO_ID, error);
    if (ok && encode_lives(&writer.contents, profile))
        ok = add_section(&writer, LIFE_SECTION, SECTION_REQUIRED, NO_ID, error);
    bool has_heap = profile_metric_for(profile, MEANING_HEAP_PEAK) != NO_ID;
    if (ok && encode_heaps(&writer.contents, profile))
        ok = add_section(&writer, HEAP_SECTION, has_heap ? SECTION_REQUIRED : 0, NO_ID, error);
    for (uint32_t i = 0; ok && i < profile->tables.count; i++)
        ok = add_table(&writer, i, error);
    for (uint32_t i = 0; ok && extra_kinds[i]; i++)
        if (profile->extras[i].exists)
            ok = pack_blocks(profile, (uint32_t)profile->tables.count + i, add_block, &writer,
                             error);
    ok = ok && (!merits_index(profile) || add_index(&writer, error));
    if (ok)
        container_finish(&writer.container);
    container_writer_free(&writer.container);
    buffer_free(&writer.contents);
    VECTOR_FREE(writer.blocks.series);
    return ok;
}

bool nprof_encode(const struct profile *profile, struct buffer *out, struct error *error) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&bytes, &size);
    if (!stream)
        return fail(error, "out of memory");
    bool ok = write_sections(profile, stream, error);
    ok = (fclose(stream) == 0 || fail(error, "out of memory")) && ok;
    buffer_add(out, bytes, size);
    free(bytes);
    return ok;
}

static bool read_back(const struct output_file *file, struct error *error) {
    struct profile *copy = nprof_open(fileno(file->stream), file->temporary, false, error);
    bool ok = copy && profile_validate(copy, error);
    for (size_t i = 0; ok && i < copy->tables.count; i++)
        ok = store_check(copy->tables.items[i], error);
    ok = ok && extras_check_stored(copy, error);
    profile_free(copy);
    return ok;
}

static bool write_and_verify(const struct profile *profile, struct output_file *file,
                             struct error *error) {
    if (!write_sections(profile, file->stream, error))
        return fail_in(error, "cannot write %s", file->path);
    if (!output_file_sync(file, error))
        return false;
    return !file->temporary || read_back(file, error) ||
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
