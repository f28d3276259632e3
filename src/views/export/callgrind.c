// Callgrind's profile format: for each function, the cost of its lines and of the calls they make.
#include "base/text.h"
#include "views/export/stack_export.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// Callgrind gives each level of recursion a name of its own, so that no cost counts twice.
struct routine {
    uint32_t function, level;
};

// What one step adds to a line, or to a call from it. Entries that are equal up to `step` add up.
struct entry {
    struct routine routine;
    text_id file;
    uint32_t line;
    struct routine callee; // of level 0 for the line's own cost
    uint32_t step;
};

struct writer {
    struct export *export;
    const struct stacks *stacks;
    const struct weighed_metrics *metrics;
    struct weights calls; // without arrays when the profile counts none
    VECTOR(struct entry) entries;
    struct dictionary names, files, objects;
    bool recursive, uncounted;
};

static int by_place(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    const uint32_t pairs[][2] = {{a->routine.function, b->routine.function},
                                 {a->routine.level, b->routine.level},
                                 {a->file, b->file},
                                 {a->line, b->line},
                                 {a->callee.level, b->callee.level},
                                 {a->callee.function, b->callee.function}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] != pairs[i][1])
            return pairs[i][0] < pairs[i][1] ? -1 : 1;
    return 0;
}

static int64_t cost_of(const struct writer *writer, size_t metric, const struct entry *entry) {
    const struct weights *weights = &writer->metrics->all.items[metric].weights;
    return (entry->callee.level ? weights->total : weights->self)[entry->step];
}

static int64_t calls_of(const struct writer *writer, const struct entry *entry) {
    bool is_graph = writer->export->query->table->shape == SHAPE_GRAPH;
    if (!writer->calls.self || !entry->callee.level)
        return 0;
    return (is_graph ? writer->calls.total : writer->calls.self)[entry->step];
}

static void add_entry(struct writer *writer, struct entry entry) {
    bool matters = calls_of(writer, &entry) != 0;
    for (size_t i = 0; i < writer->metrics->all.count; i++)
        matters |= cost_of(writer, i, &entry) != 0;
    if (entry.file == NO_TEXT)
        entry.file = writer->stacks->functions.items[entry.routine.function].file;
    if (matters)
        VECTOR_PUSH(writer->entries, entry);
}

static void gather_entries(struct writer *writer) {
    const struct stacks *stacks = writer->stacks;
    bool is_graph = stacks->query->table->shape == SHAPE_GRAPH;
    AUTO_FREE uint32_t *levels = stacks_recursion_levels(stacks);
    for (uint32_t i = 0; i < stacks->steps.count; i++) {
        struct stack_step step = stacks->steps.items[i];
        struct routine routine = {step.function, is_graph ? 1 : levels[i]};
        add_entry(writer, (struct entry){routine, step.file, step.line, {0, 0}, i});
        if (step.parent == NO_ID)
            continue;
        struct stack_step site = stacks->steps.items[step.parent];
        struct routine caller = {site.function, levels[step.parent]};
        add_entry(writer, (struct entry){caller, site.file, site.line, routine, i});
    }
    if (writer->entries.count)
        qsort(writer->entries.items, writer->entries.count, sizeof(struct entry), by_place);
}

// A text is spelt out the first time, and is a number from then on.
static void put_reference(struct writer *writer, const char *key, struct dictionary *known,
                          const char *text) {
    size_t count = known->entries.count;
    uint32_t id = dictionary_intern(known, text, strlen(text));
    fprintf(writer->export->stream, "%s=(%u)", key, id + 1);
    if (id == count) {
        AUTO_FREE char *safe = export_safe_name(writer->export, text, "", ' ');
        fprintf(writer->export->stream, " %s", safe);
    }
    fputc('\n', writer->export->stream);
}

static void put_file(struct writer *writer, const char *key, text_id file) {
    const char *path = file == NO_TEXT ? "???" : text_of(writer->export->query->profile, file);
    put_reference(writer, key, &writer->files, path);
}

static void put_routine(struct writer *writer, struct routine routine, bool called) {
    const struct profile *profile = writer->export->query->profile;
    const struct stack_function *function = &writer->stacks->functions.items[routine.function];
    put_reference(writer, called ? "cob" : "ob", &writer->objects,
                  module_path(profile, function->module) ?: "???");
    put_file(writer, called ? "cfi" : "fl", function->file);
    AUTO_FREE char *name = routine.level > 1 ? format_text("%s'%u", function->name, routine.level)
                                             : copy_text(function->name);
    put_reference(writer, called ? "cfn" : "fn", &writer->names, name);
    writer->recursive |= routine.level > 1;
}

static void put_costs(struct writer *writer, const struct entry *first, const struct entry *end) {
    FILE *stream = writer->export->stream;
    if (first->callee.level) {
        uint64_t calls = 0;
        for (const struct entry *entry = first; entry < end; entry++)
            calls += (uint64_t)calls_of(writer, entry);
        put_routine(writer, first->callee, true);
        // With no calls, callgrind_annotate would take the cost for the caller's own.
        fprintf(stream, "calls=%" PRIu64 " 0\n", calls ?: 1);
        writer->uncounted |= !calls;
    }
    fprintf(stream, "%u", first->line);
    for (size_t i = 0; i < writer->metrics->all.count; i++) {
        uint64_t cost = 0;
        for (const struct entry *entry = first; entry < end; entry++)
            cost += (uint64_t)cost_of(writer, i, entry);
        fprintf(stream, " %" PRIu64, cost);
    }
    fputc('\n', stream);
}

static void put_entries(struct writer *writer) {
    struct routine routine = {0, 0};
    text_id file = NO_TEXT;
    const struct entry *entries = writer->entries.items;
    for (size_t first = 0, end = 0; first < writer->entries.count; first = end) {
        while (end < writer->entries.count && !by_place(&entries[first], &entries[end]))
            end++;
        if (memcmp(&routine, &entries[first].routine, sizeof routine) != 0) {
            routine = entries[first].routine;
            file = writer->stacks->functions.items[routine.function].file;
            fputc('\n', writer->export->stream);
            put_routine(writer, routine, false);
        }
        if (entries[first].file != file) {
            file = entries[first].file;
            put_file(writer, "fi", file);
        }
        put_costs(writer, &entries[first], &entries[end]);
    }
}

// An event is one word, which has to carry the unit of time too.
static void put_event(struct export *export, uint32_t metric) {
    fputc(' ', export->stream);
    for (const char *next = export_metric_name(export, metric); *next; next++)
        fputc(isalnum((unsigned char)*next) ? *next : '_', export->stream);
    if (export_is_time(export, metric))
        fputs("_ns", export->stream);
}

// A graph may declare a total beyond that of its lines.
static void put_sums(const struct writer *writer, const char *key, bool as_declared) {
    fputs(key, writer->export->stream);
    for (size_t i = 0; i < writer->metrics->all.count; i++) {
        const struct weights *weights = &writer->metrics->all.items[i].weights;
        if (as_declared && isfinite(weights->whole) && weights->whole > 0)
            fprintf(writer->export->stream, " %.0f", weights->whole);
        else
            fprintf(writer->export->stream, " %" PRId64, weights->sum);
    }
    fputc('\n', writer->export->stream);
}

static void put_header(struct writer *writer) {
    struct export *export = writer->export;
    fputs("# callgrind format\nversion: 1\ncreator: nestprof\n", export->stream);
    const char *command = profile_fact(export->query->profile, FACT_COMMAND);
    if (command) {
        AUTO_FREE char *printable = text_printable(command);
        fprintf(export->stream, "cmd: %s\n", printable);
    }
    fputs("positions: line\nevents:", export->stream);
    for (size_t i = 0; i < writer->metrics->all.count; i++)
        put_event(export, writer->metrics->all.items[i].metric);
    fputc('\n', export->stream);
    put_sums(writer, "summary:", export->query->table->shape == SHAPE_GRAPH);
}

static void add_notes(const struct writer *writer) {
    struct export *export = writer->export;
    if (writer->uncounted)
        export_note(export, "The format needs a count for every call, so %s written as 1.",
                    writer->calls.self ? "counts that are unknown or 0 are"
                                       : "counts, which this profile does not have, are");
    if (writer->recursive)
        export_note(export, "Deeper levels of recursion are named NAME'2, NAME'3 and so on.");
    export_note_renaming(export);
    export_note_losses(export, KEEPS_LINES | KEEPS_MODULES | KEEPS_TABLE_METRICS);
}

static void put_profile(struct writer *writer) {
    const struct query *query = writer->export->query;
    uint32_t metric = profile_find_metric(query->profile, METRIC_CALLS);
    uint32_t column = table_find_column(query->table, metric, COLUMN_CALLS);
    if (column != NO_ID)
        writer->calls =
            stacks_weigh(writer->stacks, (struct weighing){column, query->statistic, 1, false});
    gather_entries(writer);
    put_header(writer);
    put_entries(writer);
    put_sums(writer, "\ntotals:", false);
    add_notes(writer);
    weights_free(&writer->calls);
    VECTOR_FREE(writer->entries);
    dictionary_free(&writer->names);
    dictionary_free(&writer->files);
    dictionary_free(&writer->objects);
}

static bool write_callgrind(struct export *export, struct error *error) {
    const struct query *query = export->query;
    if (!export_need_calls(export, error))
        return false;
    if (query->table->shape == SHAPE_GRAPH &&
        query->table->columns.items[query_column(query, query->metric)].role == COLUMN_CALLS)
        return fail(error, "counts of calls are no cost. Without --metric they are written too");
    AUTO(stacks_close) struct stacks stacks;
    struct weighed_metrics metrics;
    stacks_open(&stacks, query, true);
    bool weighed = export_weigh_all(export, &stacks, false, false, &metrics, error);
    if (weighed)
        put_profile(&(struct writer){.export = export, .stacks = &stacks, .metrics = &metrics});
    weighed_metrics_free(&metrics);
    return weighed;
}

const struct exporter exporter_callgrind = {.name = "callgrind", .write = write_callgrind};
