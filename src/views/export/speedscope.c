// speedscope's JSON, with one "sampled" profile in which each path is one weighted sample.
#include "views/export/stack_export.h"
#include "views/layout/json.h"

static void put_frame(struct json *json, const struct stacks *stacks, uint32_t id, uint32_t line) {
    const struct stack_function *function = &stacks->functions.items[id];
    json_begin_object(json, NULL);
    json_text(json, "name", function->name);
    if (function->file != NO_TEXT)
        json_text(json, "file", text_of(stacks->query->profile, function->file));
    if (line)
        json_number(json, "line", line);
    json_end_object(json);
}

// A native function is one frame, and a Python function one for each line. Returns the frame of
// each step, which the caller frees.
static uint32_t *put_frames(struct json *json, const struct stacks *stacks) {
    AUTO(id_map_free) struct id_map ids = {0};
    uint32_t *frame_of = allocate(stacks->steps.count, sizeof *frame_of);
    json_begin_object(json, "shared");
    json_begin_array(json, "frames");
    for (size_t i = 0; i < stacks->steps.count; i++) {
        struct stack_step step = stacks->steps.items[i];
        const struct stack_function *function = &stacks->functions.items[step.function];
        struct function place = {.file = function->file, .module = function->module};
        uint32_t line = is_python(stacks->query->profile, &place) ? step.line : 0;
        uint32_t fresh = (uint32_t)ids.count;
        frame_of[i] = id_map_intern(&ids, id_pair(step.function, line), fresh);
        if (frame_of[i] == fresh)
            put_frame(json, stacks, step.function, line);
    }
    json_end_array(json);
    json_end_object(json);
    return frame_of;
}

static void put_samples(struct json *json, struct stacks *stacks, const uint32_t *frame_of,
                        const int64_t *weights) {
    json_begin_array(json, "samples");
    for (uint32_t step = 0; step < stacks->steps.count; step++) {
        if (!weights[step])
            continue;
        size_t depth;
        const uint32_t *path = stacks_path(stacks, step, &depth);
        json_begin_array(json, NULL);
        for (size_t i = 0; i < depth; i++)
            json_number(json, NULL, frame_of[path[i]]);
        json_end_array(json);
    }
    json_end_array(json);
    json_begin_array(json, "weights");
    for (size_t step = 0; step < stacks->steps.count; step++)
        if (weights[step])
            json_number(json, NULL, (double)weights[step]);
    json_end_array(json);
}

static const char *unit_of(const struct export *export, uint32_t metric) {
    if (export_is_time(export, metric))
        return "nanoseconds";
    return export->query->profile->metrics.items[metric].unit == UNIT_BYTES ? "bytes" : "none";
}

static void put_document(struct export *export, struct stacks *stacks,
                         const struct weights *weights) {
    const char *program = profile_fact(export->query->profile, FACT_PROGRAM);
    struct json json = {.stream = export->stream};
    json_begin_object(&json, NULL);
    json_text(&json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    json_text(&json, "exporter", "nestprof");
    if (program)
        json_text(&json, "name", program);
    AUTO_FREE uint32_t *frame_of = put_frames(&json, stacks);
    json_begin_array(&json, "profiles");
    json_begin_object(&json, NULL);
    json_text(&json, "type", "sampled");
    json_text(&json, "name", export_metric_name(export, export->query->metric));
    json_text(&json, "unit", unit_of(export, export->query->metric));
    json_number(&json, "startValue", 0);
    json_number(&json, "endValue", (double)weights->sum);
    put_samples(&json, stacks, frame_of, weights->self);
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
    fputc('\n', export->stream);
}

static bool write_speedscope(struct export *export, struct error *error) {
    if (!export_need_paths(export, error))
        return false;
    AUTO(stacks_close) struct stacks stacks;
    AUTO(weights_free) struct weights weights;
    stacks_open(&stacks, export->query, has_python(export->query->profile));
    bool fits = export_weigh(export, &stacks, NANOSECONDS, &weights, error);
    if (fits) {
        put_document(export, &stacks, &weights);
        export_note(export, "The paths are not in order of time: use Left Heavy or Sandwich.");
        export_note_losses(export, KEEPS_PATHS);
    }
    return fits;
}

const struct exporter exporter_speedscope = {.name = "speedscope", .write = write_speedscope};
