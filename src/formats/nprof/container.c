#include "formats/nprof/container.h"

#include "base/id_map.h"
#include "formats/nprof/nprof.h"

#include <endian.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

static const char magic[] = "\x89NPROF\r\n", end_magic[] = "NPROFEND";

enum {
    SMALLEST_PIECE = 1024, // bytes that are worth codes of their own
    VERSION = 1,
    MAGIC_SIZE = 8,
    HEADER_SIZE = 16,
    ENTRY_SIZE = 32,
    TRAILER_SIZE = 16,
    MAX_SECTION_SIZE = 1 << 30,
    FREE_EXPANSION = 4 << 20,
    MAX_EXPANSION = 256,
    MAPPED_AT_ONCE = 2 << 20,  // bytes, at most
    SMALL_SECTION = 128 << 10, // up to here, compressing harder takes no time to speak of
};

static uint32_t checksum(const void *bytes, size_t size) {
    return (uint32_t)crc32_z(0, bytes, size);
}

// Keeps a small file from asking for much memory.
static uint64_t least_stored_size(uint64_t size) {
    return size > FREE_EXPANSION ? (size - FREE_EXPANSION + MAX_EXPANSION - 1) / MAX_EXPANSION : 0;
}

static void add_u32(struct buffer *buffer, uint32_t value) {
    value = htole32(value);
    buffer_add(buffer, &value, sizeof value);
}

struct section section_of_type(const char *type, uint32_t flags, uint32_t table) {
    struct section section = {
        .flags = flags, .table = table, .first_rank = NO_ID, .last_rank = NO_ID};
    memcpy(section.type, type, sizeof section.type);
    return section;
}

bool section_is(const struct section *section, const char *type) {
    return !memcmp(section->type, type, sizeof section->type);
}

void container_begin(struct container_writer *writer, FILE *stream) {
    *writer = (struct container_writer){.stream = stream};
    AUTO(buffer_free) struct buffer header = {0};
    buffer_add(&header, magic, MAGIC_SIZE);
    add_u32(&header, VERSION);
    add_u32(&header, checksum(header.data, header.size));
    fwrite(header.data, 1, header.size, stream);
}

// Returns 0, or an error code of zstd.
static size_t compress_piece(ZSTD_CCtx *zstd, const struct buffer *piece, ZSTD_EndDirective end,
                             struct buffer *stored) {
    ZSTD_inBuffer in = {piece->data, piece->size, 0};
    size_t left;
    do {
        size_t start = stored->size, room = ZSTD_compressBound(in.size - in.pos);
        ZSTD_outBuffer out = {buffer_extend(stored, room), room, 0};
        left = ZSTD_compressStream2(zstd, &out, &in, end);
        buffer_truncate(stored, start + out.pos);
    } while (!ZSTD_isError(left) && (end == ZSTD_e_continue ? in.pos < in.size : left > 0));
    return ZSTD_isError(left) ? left : 0;
}

bool container_compress(struct section *section, const struct buffer *pieces, size_t count,
                        struct buffer *stored, struct error *error) {
    size_t size = 0, unflushed = 0, result = 0;
    for (size_t i = 0; i < count; i++)
        size += pieces[i].size;
    if (size > MAX_SECTION_SIZE)
        return fail(error, "section %s would exceed the limit of 1 GiB", section->type);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd)
        return fail(error, "zstd: out of memory");
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, size < SMALL_SECTION ? 6 : 3);
    ZSTD_CCtx_setPledgedSrcSize(zstd, size);
    buffer_truncate(stored, 0);
    for (size_t i = 0; i < count && !result; i++) {
        unflushed += pieces[i].size;
        ZSTD_EndDirective end = i + 1 == count               ? ZSTD_e_end
                                : unflushed < SMALLEST_PIECE ? ZSTD_e_continue
                                                             : ZSTD_e_flush;
        result = compress_piece(zstd, &pieces[i], end, stored);
        unflushed = end == ZSTD_e_continue ? unflushed : 0;
    }
    ZSTD_freeCCtx(zstd);
    if (result)
        return fail(error, "zstd: %s", ZSTD_getErrorName(result));
    section->size = (uint32_t)size;
    section->stored_size = (uint32_t)stored->size;
    return true;
}

static void add_padding(struct buffer *stored, uint32_t size) {
    add_u32(stored, ZSTD_MAGIC_SKIPPABLE_START);
    add_u32(stored, size);
    while (size--)
        buffer_add_char(stored, 0);
}

void container_add_stored(struct container_writer *writer, struct section section,
                          const struct buffer *stored) {
    AUTO(buffer_free) struct buffer padded = {0};
    writer->size += section.size;
    uint64_t least = least_stored_size(writer->size), reached = writer->stored_size + stored->size;
    if (reached < least) {
        buffer_add(&padded, stored->data, stored->size);
        add_padding(&padded, (uint32_t)(least - reached));
        stored = &padded;
    }
    writer->stored_size += stored->size;
    fwrite(stored->data, 1, stored->size, writer->stream);

    buffer_add(&writer->directory, section.type, 4);
    add_u32(&writer->directory, section.flags);
    add_u32(&writer->directory, section.table);
    add_u32(&writer->directory, section.first_rank);
    add_u32(&writer->directory, section.last_rank);
    add_u32(&writer->directory, section.size);
    add_u32(&writer->directory, (uint32_t)stored->size);
    add_u32(&writer->directory, checksum(stored->data, stored->size));
}

bool container_add(struct container_writer *writer, struct section section,
                   const struct buffer *contents, struct error *error) {
    AUTO(buffer_free) struct buffer stored = {0};
    bool compressed = container_compress(&section, contents, 1, &stored, error);
    if (compressed)
        container_add_stored(writer, section, &stored);
    return compressed;
}

void container_finish(struct container_writer *writer) {
    struct buffer *directory = &writer->directory;
    add_u32(directory, (uint32_t)(directory->size / ENTRY_SIZE));
    add_u32(directory, checksum(directory->data, directory->size));
    buffer_add(directory, end_magic, MAGIC_SIZE);
    fwrite(directory->data, 1, directory->size, writer->stream);
}

void container_writer_free(struct container_writer *writer) {
    buffer_free(&writer->directory);
}

static bool has_end_magic(const uint8_t *bytes, size_t size) {
    return size >= HEADER_SIZE + TRAILER_SIZE &&
           !memcmp(bytes + size - MAGIC_SIZE, end_magic, MAGIC_SIZE);
}

// Either end will do, so that a damaged file is reported as that and not as an unknown format.
bool nprof_recognise(const uint8_t *bytes, size_t size) {
    return (size && !memcmp(bytes, magic, size < MAGIC_SIZE ? size : MAGIC_SIZE)) ||
           has_end_magic(bytes, size);
}

static bool check_header(const uint8_t *bytes, size_t size, struct error *error) {
    if (size < HEADER_SIZE)
        return fail(error, "byte %zu: the file is cut short within its header", size);
    struct cursor header = cursor_over(bytes, HEADER_SIZE);
    cursor_bytes(&header, MAGIC_SIZE);
    uint32_t version = cursor_u32(&header), expected = checksum(bytes, header.offset);
    if (memcmp(bytes, magic, MAGIC_SIZE) != 0 || cursor_u32(&header) != expected || !version)
        return fail(error, "byte 0: the header is damaged");
    if (version > VERSION)
        return fail(error,
                    "byte %d: the file has format version %u, and this nestprof reads version %d; "
                    "use a newer nestprof",
                    MAGIC_SIZE, version, VERSION);
    return true;
}

static bool find_directory(const uint8_t *bytes, size_t size, struct cursor *directory,
                           struct error *error) {
    if (!has_end_magic(bytes, size))
        return fail(error, "byte %zu: no end mark, so the file is cut short or its end is damaged",
                    size);
    size_t end = size - TRAILER_SIZE;
    struct cursor trailer = cursor_over(bytes + end, TRAILER_SIZE);
    uint32_t count = cursor_u32(&trailer), expected = cursor_u32(&trailer);
    if (count > (end - HEADER_SIZE) / ENTRY_SIZE)
        return fail(error, "byte %zu: the count of sections is damaged", end);
    size_t start = end - (size_t)count * ENTRY_SIZE;
    if (checksum(bytes + start, end - start + sizeof count) != expected)
        return fail(error, "byte %zu: the directory is damaged (wrong checksum)", start);
    *directory = (struct cursor){.bytes = bytes, .size = end, .offset = start};
    return true;
}

static struct section read_entry(struct cursor *directory) {
    struct section section = {0};
    for (size_t i = 0; i < 4; i++) {
        uint8_t letter = cursor_u8(directory);
        section.type[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    section.flags = cursor_u32(directory);
    section.table = cursor_u32(directory);
    section.first_rank = cursor_u32(directory);
    section.last_rank = cursor_u32(directory);
    section.size = cursor_u32(directory);
    section.stored_size = cursor_u32(directory);
    section.checksum = cursor_u32(directory);
    return section;
}

static bool check_bounds(const struct section *section, size_t end, struct error *error) {
    if (section->stored_size > end - section->offset)
        return fail(error, "it runs into the directory, so bytes are missing");
    return section->size <= MAX_SECTION_SIZE || fail(error, "it exceeds the limit of 1 GiB");
}

bool container_open(struct container *container, const uint8_t *bytes, size_t size,
                    struct error *error) {
    *container = (struct container){.bytes = bytes};
    struct cursor directory;
    if (!check_header(bytes, size, error) || !find_directory(bytes, size, &directory, error))
        return false;
    size_t offset = HEADER_SIZE, end = directory.offset;
    uint64_t expanded = 0;
    while (cursor_left(&directory)) {
        struct section section = read_entry(&directory);
        section.offset = offset;
        if (!check_bounds(&section, end, error))
            return fail_in_section(error, &section);
        offset += section.stored_size;
        expanded += section.size;
        VECTOR_PUSH(container->sections, section);
    }
    if (offset != end)
        return fail(error, "byte %zu: stray bytes before the directory", offset);
    if (end - HEADER_SIZE < least_stored_size(expanded))
        return fail(error, "byte %zu: the sections expand past the limit of %d times their size",
                    end, MAX_EXPANSION);
    return true;
}

static bool check_checksum(const struct container *container, const struct section *section,
                           struct error *error) {
    return checksum(container->bytes + section->offset, section->stored_size) ==
               section->checksum ||
           fail(error, "it is damaged (wrong checksum)");
}

static void release_pages(const struct container *container, const struct section *section) {
    // The kernel maps the pages around each one that is read.
    size_t start = section->offset / MAPPED_AT_ONCE * MAPPED_AT_ONCE;
    if (container->mapped)
        madvise((void *)(container->bytes + start), section->offset + section->stored_size - start,
                MADV_DONTNEED);
}

bool container_check(const struct container *container, struct error *error) {
    for (size_t i = 0; i < container->sections.count; i++) {
        const struct section *section = &container->sections.items[i];
        if (!check_checksum(container, section, error))
            return fail_in_section(error, section);
        release_pages(container, section);
    }
    return true;
}

bool container_expand(const struct container *container, const struct section *section,
                      struct cursor *contents, struct error *error) {
    if (!check_checksum(container, section, error))
        return false;
    uint8_t *bytes = reallocate(NULL, section->size, 1);
    size_t size = ZSTD_decompress(bytes, section->size, container->bytes + section->offset,
                                  section->stored_size);
    release_pages(container, section);
    *contents = cursor_over(bytes, section->size);
    if (size == section->size)
        return true;
    free(bytes);
    return fail(error, "it does not expand to its stated size: %s",
                ZSTD_isError(size) ? ZSTD_getErrorName(size) : "too little data");
}

bool container_end_section(struct cursor *contents, struct error *error) {
    if (cursor_left(contents))
        cursor_fail(contents, "there is data past the end");
    free((void *)contents->bytes);
    return cursor_check(contents, error) || fail_in(error, "in its contents");
}

void container_close(struct container *container) {
    VECTOR_FREE(container->sections);
}

bool fail_in_section(struct error *error, const struct section *section) {
    return fail_in(error, "section %s at byte %zu", section->type, section->offset);
}
