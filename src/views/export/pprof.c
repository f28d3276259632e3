// pprof's profile.proto, compressed with gzip. Its ids start at 1.
#include "base/text.h"
#include "views/export/stack_export.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

// clang-format off
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES,
       MAPPING_HAS_LINES, MAPPING_HAS_INLINING };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };
// clang-format on

struct encoder {
    struct export *export;
    const struct stacks *stacks;
    struct buffer profile;
    struct dictionary strings, locations;
    struct id_map functions;
};

static void put_number(struct buffer *message, unsigned field, uint64_t value) {
    buffer_add_varint(message, field << 3 | WIRE_VARINT);
    buffer_add_varint(message, value);
}

static void put_bytes(struct buffer *message, unsigned field, const char *bytes, size_t size) {
    buffer_add_varint(message, field << 3 | WIRE_BYTES);
    buffer_add_varint(message, size);
    buffer_add(message, bytes, size);
}

// Frees the part.
static void put_part(struct buffer *message, unsigned field, struct buffer *part) {
    put_bytes(message, field, buffer_text(part), part->size);
    buffer_free(part);
}

// Strings of a protocol buffer must be UTF-8.
static void put_text(struct encoder *encoder, struct buffer *message, unsigned field,
                     const char *text) {
    AUTO_FREE char *valid = text_printable(text);
    put_number(message, field, dictionary_intern(&encoder->strings, valid, strlen(valid)));
}

static void put_sample_type(struct encoder *encoder, const char *name, const char *unit) {
    struct buffer type = {0};
    put_text(encoder, &type, TYPE_NAME, name);
    put_text(encoder, &type, TYPE_UNIT, unit);
    put_part(&encoder->profile, PROFILE_SAMPLE_TYPE, &type);
}

static void put_mapping(struct encoder *encoder, uint32_t id) {
    const struct profile *profile = encoder->export->query->profile;
    struct module module = profile->modules.items[id];
    struct buffer mapping = {0};
    put_number(&mapping, MAPPING_ID, id + 1);
    put_text(encoder, &mapping, MAPPING_FILE, text_of(profile, module.path));
    put_text(encoder, &mapping, MAPPING_BUILD_ID, text_of(profile, module.build_id));
    // These keep pprof from looking for the files.
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINING; field++)
        put_number(&mapping, field, true);
    put_part(&encoder->profile, PROFILE_MAPPING, &mapping);
}

// pprof takes the first mapping for the program.
static void put_mappings(struct encoder *encoder) {
    const struct profile *profile = encoder->export->query->profile;
    const char *program = text_base_name(profile_fact(profile, FACT_PROGRAM) ?: "");
    for (int others = 0; others < 2; others++)
        for (uint32_t i = 0; i < profile->modules.count; i++) {
            const char *name = module_name(profile, i);
            if ((strcmp(name, program) != 0) == others)
                put_mapping(encoder, i);
        }
}

// A line has no file of its own, so a function is written once for each of its files.
static uint32_t function_id(struct encoder *encoder, struct stack_step step) {
    uint32_t fresh = (uint32_t)encoder->functions.count + 1;
    uint32_t id = id_map_intern(&encoder->functions, id_pair(step.function, step.file), fresh);
    if (id != fresh)
        return id;
    const struct stack_function *source = &encoder->stacks->functions.items[step.function];
    struct buffer function = {0};
    put_number(&function, FUNCTION_ID, id);
    put_text(encoder, &function, FUNCTION_NAME, source->name);
    // pprof would shorten a name that equals the system name.
    if (strcmp(source->name, source->full_name) != 0)
        put_text(encoder, &function, FUNCTION_SYSTEM_NAME, source->full_name);
    put_text(encoder, &function, FUNCTION_FILE,
             text_of(encoder->export->query->profile, step.file ?: source->file));
    put_part(&encoder->profile, PROFILE_FUNCTION, &function);
    return id;
}

// A location is a step with those that it was inlined into.
struct location {
    uint32_t id;     // 0 until it is written
    uint32_t caller; // the step that the next location starts at, or NO_ID
};

static struct location locate(struct encoder *encoder, uint32_t at) {
    struct buffer location = {0};
    struct stack_step step;
    do {
        step = encoder->stacks->steps.items[at];
        struct buffer line = {0};
        put_number(&line, LINE_FUNCTION, function_id(encoder, step));
        put_number(&line, LINE_NUMBER, step.line);
        put_part(&location, LOCATION_LINE, &line);
        at = step.parent;
    } while (step.inlined && at != NO_ID);
    uint32_t module = encoder->stacks->functions.items[step.function].module;
    if (module != NO_ID)
        put_number(&location, LOCATION_MAPPING, module + 1);
    size_t known = encoder->locations.entries.count;
    uint32_t id = dictionary_intern(&encoder->locations, location.data, location.size) + 1;
    if (id > known) {
        put_number(&location, LOCATION_ID, id);
        put_part(&encoder->profile, PROFILE_LOCATION, &location);
    }
    buffer_free(&location);
    return (struct location){id, at};
}

static void put_samples(struct encoder *encoder, int64_t *const *columns, size_t column_count) {
    AUTO_FREE struct location *locations =
        allocate(encoder->stacks->steps.count, sizeof *locations);
    for (uint32_t step = 0; step < encoder->stacks->steps.count; step++) {
        bool weighs = false;
        for (size_t i = 0; i < column_count; i++)
            weighs |= columns[i][step] != 0;
        if (!weighs)
            continue;
        struct buffer sample = {0}, list = {0};
        for (uint32_t at = step; at != NO_ID; at = locations[at].caller) {
            if (!locations[at].id)
                locations[at] = locate(encoder, at);
            buffer_add_varint(&list, locations[at].id);
        }
        put_part(&sample, SAMPLE_LOCATIONS, &list);
        for (size_t i = 0; i < column_count; i++)
            buffer_add_varint(&list, (uint64_t)columns[i][step]);
        put_part(&sample, SAMPLE_VALUES, &list);
        put_part(&encoder->profile, PROFILE_SAMPLE, &sample);
    }
}

static void put_values(struct encoder *encoder, const struct weighed_metrics *metrics) {
    struct export *export = encoder->export;
    const struct query *query = export->query;
    VECTOR(int64_t *) columns = {0};
    AUTO(weights_free) struct weights samples = {0};
    uint32_t counted = table_find_column(query->table, query->metric, COLUMN_SAMPLES);
    if (counted != NO_ID && profile_find_metric(query->profile, "samples") == NO_ID) {
        samples = stacks_weigh(encoder->stacks, (struct weighing){counted, STAT_SUM, 1, true});
        put_sample_type(encoder, "samples", "count");
        VECTOR_PUSH(columns, samples.self);
        if (query->ranks.count > 1 && query->statistic != STAT_SUM)
            export_note(export, "The counts of samples are sums over ranks.");
    }
    for (size_t i = 0; i < metrics->all.count; i++) {
        const struct weighed_metric *weighed = &metrics->all.items[i];
        struct metric metric = query->profile->metrics.items[weighed->metric];
        put_sample_type(encoder, text_of(query->profile, metric.name),
                        metric.unit == UNIT_SECONDS ? "nanoseconds"
                                                    : text_of(query->profile, metric.unit_name));
        VECTOR_PUSH(columns, weighed->weights.self);
    }
    put_text(encoder, &encoder->profile, PROFILE_DEFAULT_TYPE,
             export_metric_name(export, query->metric));
    put_samples(encoder, columns.items, columns.count);
    VECTOR_FREE(columns);
}

static bool put_gzip(FILE *stream, const struct buffer *bytes, struct error *error) {
    enum {
        GZIP_WINDOW = MAX_WBITS + 16,
        MEMORY_LEVEL = 8
    };
    if (bytes->size > INT32_MAX)
        return fail(error, "the format holds at most 2 GiB. --under or --no-inline makes less");
    z_stream zip = {.next_in = (const Bytef *)bytes->data, .avail_in = (uInt)bytes->size};
    int status = deflateInit2(&zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    while (status == Z_OK) {
        Bytef piece[1 << 14];
        zip.next_out = piece;
        zip.avail_out = sizeof piece;
        status = deflate(&zip, Z_FINISH);
        fwrite(piece, 1, sizeof piece - zip.avail_out, stream);
    }
    deflateEnd(&zip);
    return status == Z_STREAM_END || fail(error, "compression failed: %s", zError(status));
}

static bool encode(struct export *export, const struct stacks *stacks,
                   const struct weighed_metrics *metrics, struct error *error) {
    struct encoder encoder = {.export = export, .stacks = stacks};
    dictionary_intern(&encoder.strings, "", 0);
    put_values(&encoder, metrics);
    put_mappings(&encoder);
    const char *command = profile_fact(export->query->profile, FACT_COMMAND);
    if (command)
        put_text(&encoder, &encoder.profile, PROFILE_COMMENT, command);
    for (size_t i = 0; i < encoder.strings.entries.count; i++) {
        struct dictionary_entry entry = encoder.strings.entries.items[i];
        put_bytes(&encoder.profile, PROFILE_STRING, entry.bytes, entry.size);
    }
    bool written = put_gzip(export->stream, &encoder.profile, error);
    buffer_free(&encoder.profile);
    dictionary_free(&encoder.strings);
    dictionary_free(&encoder.locations);
    id_map_free(&encoder.functions);
    return written;
}

static bool write_pprof(struct export *export, struct error *error) {
    if (!export_need_paths(export, error))
        return false;
    AUTO(stacks_close) struct stacks stacks;
    struct weighed_metrics metrics;
    stacks_open(&stacks, export->query, true);
    bool written = export_weigh_all(export, &stacks, true, true, &metrics, error);
    for (size_t i = 0; written && i < metrics.all.count; i++)
        written = export_need_room(&stacks, &metrics.all.items[i].weights, error);
    written = written && encode(export, &stacks, &metrics, error);
    export_note_losses(export, KEEPS_PATHS | KEEPS_LINES | KEEPS_MODULES | KEEPS_TABLE_METRICS);
    weighed_metrics_free(&metrics);
    return written;
}

const struct exporter exporter_pprof = {.name = "pprof", .binary = true, .write = write_pprof};
