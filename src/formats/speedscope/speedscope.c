// speedscope's JSON: shared frames, and for each thread a profile of samples or of events.
#include "formats/foreign.h"

#include "model/meanings.h"

#include <jansson.h>
#include <math.h>

enum {
    LARGEST_FILE = 256 << 20 // the parsed document takes some 20 times as much
};

static const struct file_unit {
    const char *name, *metric;
    enum unit ours;
    double raw, scale; // raw values in one of the file's; our units in a raw value
} units[] = {
    {"none", "weight", UNIT_COUNT, 1, 1},
    {"bytes", "space", UNIT_BYTES, 1, 1},
    {"nanoseconds", "duration", UNIT_SECONDS, 1, 1e-9},
    {"microseconds", "duration", UNIT_SECONDS, 1e3, 1e-9},
    {"milliseconds", "duration", UNIT_SECONDS, 1e6, 1e-9},
    {"seconds", "duration", UNIT_SECONDS, 1e9, 1e-9},
};

struct document {
    struct profile *profile;
    struct table *table;
    VECTOR(uint32_t) frames; // ours, by the file's index
    double spanned, covered; // raw time in profiles of events; that in which a frame is open
    // Of the profile that is being read.
    uint32_t series, column;
    const struct file_unit *unit;
};

static size_t mark_size(const uint8_t *bytes, size_t size) {
    return size >= 3 && !memcmp(bytes, "\xef\xbb\xbf", 3) ? 3 : 0;
}

static bool holds(const struct preview *preview, const char *text) {
    return memmem(preview->bytes, preview->size, text, strlen(text));
}

// Keys come in any order, so the schema may lie beyond the preview.
static bool recognise(const struct preview *preview) {
    size_t start = mark_size(preview->bytes, preview->size);
    while (start < preview->size && preview->bytes[start] <= ' ')
        start++;
    return start < preview->size && preview->bytes[start] == '{' &&
           (holds(preview, "speedscope.app") ||
            (holds(preview, "\"shared\"") && holds(preview, "\"frames\"")) ||
            (holds(preview, "\"profiles\"") &&
             (holds(preview, "\"sampled\"") || holds(preview, "\"evented\""))));
}

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

static bool is_index(const json_t *value, size_t count) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number < (double)count &&
           number == (double)(size_t)number;
}

static void add_frame(struct document *document, const json_t *given) {
    struct profile *profile = document->profile;
    const char *name = text_at(given, "name");
    uint32_t named = foreign_function(profile, *skip_blanks(name) ? name : "[unnamed]", NO_ID);
    struct function function = profile->functions.items[named];
    function.file = profile_text(profile, text_at(given, "file")); // many share a name, as <module>
    const json_t *line = json_object_get(given, "line");
    struct frame frame = {.function = profile_function(profile, function),
                          .file = function.file,
                          .line = is_index(line, NO_ID) ? (uint32_t)json_number_value(line) : 0};
    VECTOR_PUSH(document->frames, profile_frame(profile, frame));
}

static bool find_frame(const struct document *document, const json_t *index, uint32_t *frame,
                       struct error *error) {
    if (!is_index(index, document->frames.count))
        return fail(error, "a frame is not one of the %zu in shared.frames",
                    document->frames.count);
    *frame = document->frames.items[(size_t)json_number_value(index)];
    return true;
}

static bool descend(struct document *document, uint32_t *node, uint32_t frame, size_t depth,
                    struct error *error) {
    *node = table_child(document->table, *node, frame);
    return foreign_fits(document->table, depth, NULL, error);
}

static void add_weight(struct document *document, uint32_t node, double weight) {
    table_cell(document->table, document->series, node)[document->column] +=
        weight * document->unit->raw;
}

static bool read_sample(struct document *document, const json_t *stack, const json_t *weight,
                        struct error *error) {
    if (!json_is_array(stack))
        return fail(error, "it is not a list of frames");
    if (!json_is_number(weight) || json_number_value(weight) < 0)
        return fail(error, "its weight is not a number from 0 up");
    uint32_t node = ROOT_NODE, frame;
    for (size_t i = 0; i < json_array_size(stack); i++)
        if (!find_frame(document, json_array_get(stack, i), &frame, error) ||
            !descend(document, &node, frame, i + 1, error))
            return false;
    if (node == ROOT_NODE)
        node = table_child(document->table, node,
                           profile_named_frame(document->profile, KIND_LOSS, "[no stack]"));
    add_weight(document, node, json_number_value(weight));
    return true;
}

static bool read_samples(struct document *document, const json_t *thread, struct error *error) {
    const json_t *samples = json_object_get(thread, "samples");
    const json_t *weights = json_object_get(thread, "weights");
    if (!json_is_array(samples) || json_array_size(samples) != json_array_size(weights))
        return fail(error, "it needs a list of samples, and a weight for each");
    for (size_t i = 0; i < json_array_size(samples); i++)
        if (!read_sample(document, json_array_get(samples, i), json_array_get(weights, i), error))
            return fail_in(error, "samples[%zu]", i);
    return true;
}

struct timeline {
    uint32_t node; // of the open frames
    size_t depth;
    double time;
};

static bool read_event(struct document *document, struct timeline *now, const json_t *event,
                       struct error *error) {
    const json_t *at = json_object_get(event, "at");
    double time = json_number_value(at);
    uint32_t frame;
    if (!json_is_number(at) || time < now->time)
        return fail(error, "its time is missing, or before that of the last event");
    if (!find_frame(document, json_object_get(event, "frame"), &frame, error))
        return false;
    if (now->depth) {
        add_weight(document, now->node, time - now->time);
        document->covered += (time - now->time) * document->unit->raw;
    }
    now->time = time;
    if (!strcmp(text_at(event, "type"), "O"))
        return descend(document, &now->node, frame, ++now->depth, error);
    if (strcmp(text_at(event, "type"), "C") != 0)
        return fail(error, "its type is neither O nor C");
    struct node open = document->table->nodes.items[now->node];
    if (open.frame != frame)
        return fail(error, "it closes a frame that is not the innermost open one");
    now->node = open.parent;
    now->depth--;
    return true;
}

static bool read_events(struct document *document, const json_t *thread, struct error *error) {
    const json_t *events = json_object_get(thread, "events");
    if (!json_is_array(events))
        return fail(error, "it has no list of events");
    struct timeline now = {.node = ROOT_NODE, .time = -INFINITY};
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!read_event(document, &now, json_array_get(events, i), error))
            return fail_in(error, "events[%zu]", i);
    document->spanned += (json_number_value(json_object_get(thread, "endValue")) -
                          json_number_value(json_object_get(thread, "startValue"))) *
                         document->unit->raw;
    if (now.depth) {
        document->profile->complete = false;
        profile_warn(document->profile,
                     "Some frames are never closed; they count until the last event.");
    }
    return true;
}

static bool read_thread(struct document *document, const json_t *thread, struct error *error) {
    struct profile *profile = document->profile;
    const char *type = text_at(thread, "type"), *unit = text_at(thread, "unit");
    document->unit = NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(unit, units[i].name))
            document->unit = &units[i];
    if (!document->unit)
        return fail(error, "'%.40s' is not one of speedscope's units", unit);
    uint32_t metric =
        event_metric(profile, document->unit->metric, document->unit->ours, document->unit->scale);
    document->column = table_column(document->table, metric, COLUMN_SELF);
    uint32_t id = profile_add_thread(
        profile, (struct thread){.number = (uint32_t)profile->threads.count,
                                 .name = profile_text(profile, text_at(thread, "name"))});
    document->series = table_series(document->table, SERIES_THREAD, id);
    if (!strcmp(type, "sampled"))
        return read_samples(document, thread, error);
    return !strcmp(type, "evented") ? read_events(document, thread, error)
                                    : fail(error, "its type is neither sampled nor evented");
}

static bool read_document(struct document *document, const json_t *root, struct error *error) {
    const json_t *frames = json_object_get(json_object_get(root, "shared"), "frames");
    const json_t *threads = json_object_get(root, "profiles");
    if (!json_is_array(frames) || !json_is_array(threads))
        return fail(error, "a speedscope file needs the lists shared.frames and profiles");
    for (size_t i = 0; i < json_array_size(frames); i++)
        add_frame(document, json_array_get(frames, i));
    for (size_t i = 0; i < json_array_size(threads); i++)
        if (!read_thread(document, json_array_get(threads, i), error))
            return fail_in(error, "profiles[%zu]", i);
    double idle =
        document->spanned > 0 ? floor(100 - 100 * document->covered / document->spanned) : 0;
    if (idle > 0)
        profile_warn(document->profile,
                     "No frame is open in %.0f%% of what the file spans; that part is left out.",
                     idle);
    if (*text_at(root, "name"))
        profile_set_fact(document->profile, FACT_PROGRAM, text_at(root, "name"));
    return document->table->nodes.count > 1 || fail(error, "it has no samples and no events");
}

static bool read_speedscope(struct input *input, struct profile *profile, struct error *error) {
    const uint8_t *bytes;
    size_t size;
    if (!input_bytes(input, &bytes, &size, error))
        return false;
    if (size > LARGEST_FILE)
        return fail(error, "a speedscope file may have at most 256 MiB");
    json_error_t problem;
    size_t start = mark_size(bytes, size);
    json_t *root =
        json_loadb((const char *)bytes + start, size - start, JSON_DECODE_INT_AS_REAL, &problem);
    if (!root)
        return fail(error, "line %d, column %d: %s: %s", problem.line, problem.column,
                    json_error_code(&problem) == json_error_premature_end_of_input
                        ? "the file is cut short"
                        : "this is not valid JSON",
                    problem.text);
    struct document document = {.profile = profile,
                                .table = profile_add_table(profile, SHAPE_TREE)};
    bool valid = read_document(&document, root, error);
    VECTOR_FREE(document.frames);
    json_decref(root);
    return valid;
}

const struct reader reader_speedscope = {
    .name = "speedscope", .recognise = recognise, .read = read_speedscope};
