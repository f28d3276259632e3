#include "formats/perf/trampolines.h"

#include "base/cursor.h"
#include "formats/perf/stub_object.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ANONYMOUS "//anon\0" // with its padding

struct section {
    uint64_t offset, size;
};

// The data is followed by a section's place for each feature.
struct file_header {
    uint64_t magic, size, attribute_size;
    struct section attributes, data, event_types;
    uint64_t features[4];
};

struct mapping_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, offset, identity[3];
    uint32_t protection, flags;
    char path[sizeof ANONYMOUS];
};

// A record that is to name another file.
struct change {
    uint64_t offset;
    const char *path;
};

struct changes {
    VECTOR(struct change) list;
    uint64_t growth;
};

static size_t padded_size(const char *path) {
    return (strlen(path) + 8) / 8 * 8;
}

// It gets the map's name, by which views then call it. NULL on failure.
static const char *write_object(struct trampolines *result, uint32_t pid, struct buffer object) {
    char *folder = format_text("%s/nestprof-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
    if (!mkdtemp(folder)) {
        free(folder);
        return NULL;
    }
    char *path = format_text("%s/perf-%u.map", folder, pid);
    VECTOR_PUSH(result->paths, folder);
    VECTOR_PUSH(result->paths, path);
    FILE *file = fopen(path, "wxe");
    bool written = file && fwrite(object.data, object.size, 1, file) == 1;
    return file && fclose(file) == 0 && written ? path : NULL;
}

static struct changes find_changes(struct trampolines *result, const uint8_t *bytes,
                                   struct section data) {
    struct changes changes = {0};
    struct mapping_record record;
    for (uint64_t at = data.offset, end = at + data.size; end - at >= sizeof record;
         at += record.header.size) {
        memcpy(&record, bytes + at, sizeof record);
        if (record.header.size < sizeof record.header || record.header.size > end - at)
            break;
        if (record.header.type != PERF_RECORD_MMAP2 || record.header.size < sizeof record ||
            record.header.size > INT16_MAX || !(record.protection & PROT_EXEC) ||
            memcmp(record.path, ANONYMOUS, sizeof record.path) != 0)
            continue;
        AUTO(buffer_free) struct buffer object = stub_object(record.pid, record.start, record.size);
        const char *path = object.size ? write_object(result, record.pid, object) : NULL;
        if (path) {
            VECTOR_PUSH(changes.list, (struct change){at, path});
            changes.growth += padded_size(path) - sizeof record.path;
        }
    }
    return changes;
}

static void write_change(FILE *copy, const uint8_t *bytes, const char *path) {
    struct mapping_record record;
    memcpy(&record, bytes, sizeof record);
    record.header.size += padded_size(path) - sizeof record.path;
    record.offset = 0;
    fwrite(&record, offsetof(struct mapping_record, path), 1, copy);
    fputs(path, copy);
    fwrite(&(uint64_t){0}, padded_size(path) - strlen(path), 1, copy);
}

static bool write_copy(FILE *copy, const uint8_t *bytes, size_t size, struct file_header header,
                       const struct changes *changes) {
    uint64_t done = sizeof header, data_end = header.data.offset + header.data.size;
    header.data.size += changes->growth;
    header.attributes.offset += header.attributes.offset >= data_end ? changes->growth : 0;
    fwrite(&header, sizeof header, 1, copy);
    for (size_t i = 0; i < changes->list.count; i++) {
        struct change change = changes->list.items[i];
        fwrite(bytes + done, 1, change.offset - done, copy);
        write_change(copy, bytes + change.offset, change.path);
        done = change.offset + sizeof(struct mapping_record);
    }
    fwrite(bytes + done, 1, data_end - done, copy);
    struct cursor rest = cursor_over(bytes + data_end, size - data_end);
    for (size_t bit = 0; bit < 8 * sizeof header.features; bit++)
        if (header.features[bit / 64] >> bit % 64 & 1) {
            struct section feature;
            cursor_copy(&rest, &feature, sizeof feature);
            feature.offset += changes->growth;
            fwrite(&feature, sizeof feature, 1, copy);
        }
    fwrite(rest.bytes + rest.offset, 1, cursor_left(&rest), copy);
    return !rest.problem && fflush(copy) == 0 && !ferror(copy) && fseek(copy, 0, SEEK_SET) == 0;
}

struct trampolines trampolines_describe(const uint8_t *perf_data, size_t size) {
    struct trampolines result = {0};
    struct file_header header;
    struct cursor cursor = cursor_over(perf_data, size);
    cursor_copy(&cursor, &header, sizeof header);
    if (header.size != sizeof header || header.data.offset < sizeof header ||
        header.data.offset > size || header.data.size > size - header.data.offset)
        return result;
    struct changes changes = find_changes(&result, perf_data, header.data);
    FILE *copy = changes.list.count ? tmpfile() : NULL;
    if (copy && write_copy(copy, perf_data, size, header, &changes))
        result.data = copy;
    else if (copy)
        fclose(copy);
    VECTOR_FREE(changes.list);
    return result;
}

void trampolines_remove(struct trampolines *trampolines) {
    if (trampolines->data)
        fclose(trampolines->data);
    for (size_t i = trampolines->paths.count; i-- > 0;) {
        remove(trampolines->paths.items[i]);
        free(trampolines->paths.items[i]);
    }
    VECTOR_FREE(trampolines->paths);
}
