// pprof's profile.proto. Fields come in any order, so each kind has a pass, after those it needs.
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/pprof/samples.h"
#include "formats/pprof/units.h"
#include "formats/pprof/wire.h"
#include "model/meanings.h"

enum {
    SMALL_FIELDS = 8,
    MOST_TYPES = 100
};

struct source_function {
    text_id name, file;
};

struct sample_type {
    text_id name, unit;
};

struct span {
    size_t start, end; // in the file
};

struct proto {
    const uint8_t *bytes;
    struct span spans[LAST_FIELD + 1]; // from the first field of each kind to the last
    struct profile *profile;
    VECTOR(text_id) strings;
    VECTOR(struct sample_type) types;
    text_id default_type;
    struct id_map module_of, function_of, known_functions;
    VECTOR(struct source_function) functions;
    struct sample_key key;
};

static bool recognise(const struct preview *preview) {
    struct cursor message = cursor_over(preview->bytes, preview->size);
    size_t fields = 0, bodies = 0;
    for (struct field field, inner; wire_field(&message, &field); fields++) {
        bool wants_body = field.number <= STRING || field.number == 11;
        if (!field.number || field.number > LAST_FIELD ||
            (field.number != 13 && field.has_body != wants_body))
            return false;
        while (field.number != STRING && field.number != 13 && wire_field(&field.body, &inner))
            if (!inner.number || inner.number > LAST_FIELD)
                return false;
        if (field.body.problem)
            return false;
        bodies += field.has_body && field.number != STRING;
    }
    return bodies && fields >= 3;
}

// The integer fields of a small message, by number.
static void read_integers(struct cursor *message, uint64_t values[SMALL_FIELDS]) {
    memset(values, 0, SMALL_FIELDS * sizeof *values);
    for (struct field field; wire_field(message, &field);)
        if (field.number < SMALL_FIELDS)
            values[field.number] = field.value;
}

static text_id string_at(const struct proto *proto, struct cursor *place, uint64_t index) {
    if (index < proto->strings.count)
        return proto->strings.items[index];
    cursor_fail(place, "a string is missing from the string table");
    return NO_TEXT;
}

static void read_string(struct proto *proto, struct field *field) {
    const struct cursor *body = &field->body;
    VECTOR_PUSH(proto->strings,
                field->has_body
                    ? profile_bytes(proto->profile, (const char *)body->bytes + body->offset,
                                    cursor_left(body))
                    : NO_TEXT);
}

static void read_default_type(struct proto *proto, struct field *field) {
    proto->default_type = string_at(proto, &field->body, field->value);
}

static void read_duration(struct proto *proto, struct field *field) {
    if (field->value)
        proto->profile->ranks.items[0].wall = (double)field->value * 1e-9;
}

static void read_type(struct proto *proto, struct field *field) {
    uint64_t values[SMALL_FIELDS];
    read_integers(&field->body, values);
    if (proto->types.count == MOST_TYPES)
        cursor_fail(&field->body, "there are over 100 sample types");
    VECTOR_PUSH(proto->types, (struct sample_type){string_at(proto, &field->body, values[1]),
                                                   string_at(proto, &field->body, values[2])});
}

static void read_mapping(struct proto *proto, struct field *field) {
    uint64_t values[SMALL_FIELDS];
    read_integers(&field->body, values);
    struct module module = {.path = string_at(proto, &field->body, values[5]),
                            .build_id = string_at(proto, &field->body, values[6])};
    if (!module.path)
        return;
    if (!proto->module_of.count)
        profile_set_fact(proto->profile, FACT_PROGRAM,
                         text_base_name(text_of(proto->profile, module.path)));
    id_map_intern(&proto->module_of, values[1], profile_module(proto->profile, module));
}

static void read_function(struct proto *proto, struct field *field) {
    uint64_t values[SMALL_FIELDS];
    read_integers(&field->body, values);
    id_map_intern(&proto->function_of, values[1], (uint32_t)proto->functions.count);
    text_id name =
        string_at(proto, &field->body, values[2]) ?: string_at(proto, &field->body, values[3]);
    VECTOR_PUSH(proto->functions,
                (struct source_function){name, string_at(proto, &field->body, values[4])});
}

static uint32_t nameless_frame(struct profile *profile, uint32_t module) {
    const char *file = module_name(profile, module) ?: "unknown";
    text_id name = profile_take_text(profile, format_text("[%s]", file));
    return foreign_nameless_frame(profile, name, module);
}

static void add_line(struct proto *proto, struct cursor *line, uint32_t module, bool inlined) {
    struct profile *profile = proto->profile;
    uint64_t values[SMALL_FIELDS];
    read_integers(line, values);
    uint32_t id = id_map_find(&proto->function_of, values[1]);
    if (id == NO_ID && values[1])
        cursor_fail(line, "a line names a function that does not exist");
    struct source_function source =
        id == NO_ID ? (struct source_function){0} : proto->functions.items[id];
    struct frame frame = {
        .file = source.file, .line = (uint32_t)values[2], .flags = inlined ? FRAME_INLINED : 0};
    if (source.name)
        frame.function =
            foreign_known_function(profile, &proto->known_functions, source.name, module);
    VECTOR_PUSH(proto->key.frames,
                source.name ? profile_frame(profile, frame) : nameless_frame(profile, module));
}

static void read_location(struct proto *proto, struct field *field) {
    enum {
        LINE = 4
    };
    uint64_t values[SMALL_FIELDS];
    struct cursor scan = field->body;
    read_integers(&scan, values);
    uint32_t module = id_map_find(&proto->module_of, values[2]), lines = 0;
    struct field inner;
    for (scan = field->body; wire_field(&scan, &inner);)
        lines += inner.number == LINE;
    if (lines > MOST_INLINED)
        cursor_fail(&field->body, TOO_MUCH_INLINED);
    sample_key_add_location(&proto->key, values[1], lines ? lines : 1);
    if (!lines)
        VECTOR_PUSH(proto->key.frames, nameless_frame(proto->profile, module));
    for (; wire_field(&field->body, &inner); wire_close(&field->body, &inner))
        if (inner.number == LINE)
            add_line(proto, &inner.body, module, --lines > 0);
}

static bool find_spans(struct proto *proto, struct cursor file, struct error *error) {
    size_t start = 0;
    for (struct field field; wire_field(&file, &field); start = file.offset)
        if (field.number <= LAST_FIELD) {
            struct span *span = &proto->spans[field.number];
            *span = (struct span){span->end ? span->start : start, file.offset};
        }
    return cursor_check(&file, error);
}

static struct cursor fields_of(const struct proto *proto, enum profile_field number) {
    struct span span = proto->spans[number];
    return (struct cursor){.bytes = proto->bytes, .size = span.end, .offset = span.start};
}

static bool read_all(struct proto *proto, enum profile_field number,
                     void (*read)(struct proto *, struct field *), struct error *error) {
    struct cursor file = fields_of(proto, number);
    for (struct field field; wire_field(&file, &field); wire_close(&file, &field))
        if (field.number == number)
            read(proto, &field);
    return cursor_check(&file, error);
}

static uint32_t add_metric(struct proto *proto, size_t index) {
    struct profile *profile = proto->profile;
    struct sample_type type = proto->types.items[index];
    const char *name = text_of(profile, type.name), *unit_name = text_of(profile, type.unit);
    struct pprof_unit unit = pprof_unit_named(unit_name);
    bool taken = !*name || profile_find_metric(profile, name) != NO_ID;
    AUTO_FREE char *unique = taken ? format_text("%s#%zu", name, index) : copy_text(name);
    uint32_t metric = event_metric(profile, unique, unit.ours, unit.scale);
    if (unit.ours == UNIT_OTHER) {
        profile->metrics.items[metric].unit = unit_named(unit_name);
        profile->metrics.items[metric].unit_name = type.unit;
    }
    return table_column(proto->key.table, metric, COLUMN_SELF);
}

// The default type comes first, since that is the profile's default metric.
static bool add_metrics(struct proto *proto, struct error *error) {
    size_t count = proto->types.count, first = count - 1;
    if (!count)
        return fail(error, "it has no sample types");
    VECTOR_RESERVE(proto->key.columns, count);
    proto->key.columns.count = count;
    proto->key.table = profile_add_table(proto->profile, SHAPE_TREE);
    proto->key.counting_type = NO_ID;
    for (uint32_t i = 0; i < count; i++) {
        first =
            proto->default_type && proto->types.items[i].name == proto->default_type ? i : first;
        if (!strcmp(text_of(proto->profile, proto->types.items[i].name), "samples"))
            proto->key.counting_type = i;
    }
    for (size_t i = 0; i < count; i++)
        proto->key.columns.items[(first + i) % count] = add_metric(proto, (first + i) % count);
    for (uint32_t i = 0; proto->key.counting_type != NO_ID && i < proto->profile->metrics.count;
         i++)
        table_column(proto->key.table, i, COLUMN_SAMPLES);
    foreign_series(proto->profile, proto->key.table);
    return true;
}

static bool read_proto(struct input *input, struct profile *profile, struct error *error) {
    const uint8_t *bytes;
    size_t size;
    if (!input_bytes(input, &bytes, &size, error))
        return false;
    struct proto proto = {.bytes = bytes, .profile = profile};
    bool valid = find_spans(&proto, cursor_over(bytes, size), error) &&
                 read_all(&proto, STRING, read_string, error) &&
                 read_all(&proto, DEFAULT_TYPE, read_default_type, error) &&
                 read_all(&proto, DURATION, read_duration, error) &&
                 read_all(&proto, SAMPLE_TYPE, read_type, error) && add_metrics(&proto, error) &&
                 read_all(&proto, MAPPING, read_mapping, error) &&
                 read_all(&proto, FUNCTION, read_function, error) &&
                 read_all(&proto, LOCATION, read_location, error) &&
                 samples_read(&proto.key, fields_of(&proto, SAMPLE), error);
    VECTOR_FREE(proto.strings);
    VECTOR_FREE(proto.types);
    VECTOR_FREE(proto.functions);
    id_map_free(&proto.module_of);
    id_map_free(&proto.function_of);
    sample_key_free(&proto.key);
    id_map_free(&proto.known_functions);
    return valid;
}

const struct reader reader_pprof_proto = {
    .name = "pprof-proto", .recognise = recognise, .read = read_proto};
