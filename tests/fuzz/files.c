// The targets that read files.
#include "analysis/diagnose/diagnoses.h"
#include "base/buffer.h"
#include "base/cursor.h"
#include "formats/nprof/index.h"
#include "formats/nprof/nprof.h"
#include "formats/reader.h"
#include "fuzz.h"
#include "layout/memory_log.h"
#include "layout/run.h"
#include "layout/waits.h"
#include "model/extra_kinds.h"
#include "pack/read.h"
#include "rundir/files/launch_record.h"
#include "rundir/rundir.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    MOST_RANKS_SHOWN = 1000 // a few digits can state millions, which would use up the time
};

// Takes the profile, or NULL and the reason, which must not be blank.
static void use(struct profile *profile, struct error *error, struct bytes input) {
    bool valid = profile && profile_validate(profile, error);
    if (!valid && !error->message[0])
        abort();
    if (valid)
        diagnose_notes(profile);
    if (valid && profile->ranks.count <= MOST_RANKS_SHOWN)
        exercise(profile, input);
    profile_free(profile);
}

static void read_path(const struct reader *reader, const char *path, struct bytes seed) {
    struct read_options options = {0};
    struct error error = {""};
    struct input *input = input_open(path, &options, &error);
    if (!input)
        abort();
    if (!reader)
        use(read_any_format(input, &error), &error, seed);
    else if (reader_recognises(reader, input_preview(input))) {
        struct profile *profile = reader_read(reader, input, &error);
        input_check(input, &error);
        use(profile, &error, seed);
    }
    input_close(input);
}

void fuzz_reader(const struct target *target, struct bytes input) {
    char *path = sandbox_write("profile", input);
    read_path(target->reader, path, input);
    free(path);
}

void fuzz_simpleprofiler(const struct target *target, struct bytes input) {
    static const char *const names[] = {"profdata_1_names", "profdata_1_paths",
                                        "profdata_1_totals"};
    char *paths[COUNT_OF(names)];
    size_t count = 0;
    for (struct bytes rest = input, part; count < COUNT_OF(names) && next_part(&rest, &part);
         count++)
        paths[count] = sandbox_write(names[count], part);
    if (count)
        read_path(target->reader, paths[input.size % count], input);
    while (count)
        free(paths[--count]);
}

static void add_gzip(struct buffer *file, struct bytes part) {
    z_stream gzip = {.next_in = (Bytef *)part.data, .avail_in = (uInt)part.size};
    deflateInit2(&gzip, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
    gzip.avail_out = (uInt)deflateBound(&gzip, part.size);
    Bytef *packed = gzip.next_out = allocate(gzip.avail_out, 1);
    deflate(&gzip, Z_FINISH);
    buffer_add(file, packed, gzip.total_out);
    deflateEnd(&gzip);
    free(packed);
}

static void add_zstd(struct buffer *file, struct bytes part) {
    size_t room = ZSTD_compressBound(part.size);
    char *packed = allocate(room, 1);
    buffer_add(file, packed, ZSTD_compress(packed, room, part.data, part.size, 1));
    free(packed);
}

// Lines up to just short of a stretch, so that what follows lies across two.
static void add_filler(struct buffer *file) {
    char line[4096];
    memset(line, '~', sizeof line);
    line[sizeof line - 1] = '\n';
    while (file->size + sizeof line < PREVIEW_SIZE)
        buffer_add(file, line, sizeof line);
    buffer_add(file, line + 64, sizeof line - 64);
}

// Each part's first byte says how the rest of it goes into the file.
void fuzz_input_layer(const struct target *target, struct bytes input) {
    struct buffer file = {0};
    for (struct bytes rest = input, part; next_part(&rest, &part) && part.size;) {
        struct bytes contents = {part.data + 1, part.size - 1};
        if (part.data[0] == 'f' && file.size < PREVIEW_SIZE)
            add_filler(&file);
        if (part.data[0] == 'g')
            add_gzip(&file, contents);
        else if (part.data[0] == 'z')
            add_zstd(&file, contents);
        else
            buffer_add(&file, contents.data, contents.size);
    }
    char *path =
        sandbox_write("profile", (struct bytes){(const uint8_t *)buffer_text(&file), file.size});
    read_path(target->reader, path, input);
    free(path);
    buffer_free(&file);
}

static void read_nprof(const void *bytes, size_t size, struct bytes seed) {
    struct error error = {""};
    use(nprof_read(bytes, size, &error), &error, seed);
    if (!memmem(bytes, size, INDEX_SECTION, strlen(INDEX_SECTION)))
        return;
    int file = memfd_create("profile", MFD_CLOEXEC);
    if (write(file, bytes, size) == (ssize_t)size)
        use(nprof_open(file, "profile", true, &error), &error, seed);
    close(file);
}

static void put_checksum(uint8_t *place, const uint8_t *bytes, size_t size) {
    uint32_t checksum = htole32((uint32_t)crc32_z(0, bytes, size));
    memcpy(place, &checksum, sizeof checksum);
}

static uint32_t number_at(const uint8_t *bytes) {
    struct cursor cursor = cursor_over(bytes, sizeof(uint32_t));
    return cursor_u32(&cursor);
}

// The offsets are those of docs/file-format.md.
static void repair_checksums(uint8_t *bytes, size_t size) {
    if (size < 32)
        return;
    put_checksum(bytes + 12, bytes, 12);
    size_t trailer = size - 16, count = number_at(bytes + trailer), offset = 16;
    if (count > (trailer - offset) / 32)
        return;
    size_t directory = trailer - 32 * count;
    for (uint8_t *entry = bytes + directory; entry < bytes + trailer; entry += 32) {
        size_t stored = number_at(entry + 24);
        if (stored > directory - offset)
            break;
        put_checksum(entry + 28, bytes + offset, stored);
        offset += stored;
    }
    put_checksum(bytes + trailer + 4, bytes + directory, 32 * count + 4);
}

void fuzz_nprof_container(const struct target *target, struct bytes input) {
    (void)target;
    read_nprof(input.data, input.size, input);
    uint8_t *repaired = memcpy(allocate(input.size, 1), input.data, input.size);
    repair_checksums(repaired, input.size);
    read_nprof(repaired, input.size, input);
    free(repaired);
}

// Each part is a section: its type, a byte for its table, and its contents before compression.
void fuzz_nprof_sections(const struct target *target, struct bytes input) {
    (void)target;
    char *file;
    size_t size;
    struct error error;
    struct container_writer writer;
    container_begin(&writer, open_memstream(&file, &size));
    for (struct bytes rest = input, part; next_part(&rest, &part) && part.size >= 5;) {
        struct section section = {.table = part.data[4], .last_rank = NO_ID};
        memcpy(section.type, part.data, 4);
        for (size_t i = 0; extra_kinds[i]; i++) // these must stay within a batch of ranks
            if (section_is(&section, extra_kinds[i]->type))
                section.last_rank = 0;
        struct buffer contents = {.data = (char *)part.data + 5, .size = part.size - 5};
        container_add(&writer, section, &contents, &error);
    }
    container_finish(&writer);
    fclose(writer.stream);
    container_writer_free(&writer);
    read_nprof(file, size, input);
    free(file);
}

// The first part is the launch record, and the others are arenas. One with the same pid and start
// as the arena before it is that one's waits. A log of memory is known by its magic.
void fuzz_run_directory(const struct target *target, struct bytes input) {
    (void)target;
    size_t count = 0;
    const uint64_t log_magic = MEMORY_LOG_MAGIC;
    struct arena_header header = {0};
    for (struct bytes rest = input, part; next_part(&rest, &part); count++) {
        char *name = format_text("%zu" RUN_ARENA_SUFFIX, count);
        if (part.size >= sizeof log_magic && !memcmp(part.data, &log_magic, sizeof log_magic)) {
            free(name);
            name = format_text("%zu" RUN_MEMORY_SUFFIX, count);
        } else if (count && part.size >= sizeof header) {
            char waits[WAITS_NAME_SIZE];
            struct arena_header before = header;
            memcpy(&header, part.data, sizeof header);
            waits_file_name(&header, waits);
            if (header.pid == before.pid && header.start_unix_ns == before.start_unix_ns) {
                free(name);
                name = copy_text(waits);
            }
        }
        if (part.size)
            free(sandbox_write(count ? name : LAUNCH_RECORD_NAME, part));
        free(name);
    }
    struct error error = {""};
    use(rundir_read(sandbox_folder(), team_alone(), &error), &error, input);
    rundir_count_ranks(sandbox_folder());
}
