// Folded stacks, as flamegraph.pl reads them: `outermost;...;leaf weight`.
#include "base/text.h"
#include "views/export/stack_export.h"

#include <inttypes.h>
#include <string.h>

// Below this total, microseconds would blur the small paths.
#define SHORT_RUN_MICROSECONDS 10000

static char *folded_name(struct export *export, const char *name) {
    char *safe = export_safe_name(export, name, ";", ':');
    // flamegraph.pl would take a number that ends a name for a weight.
    char *blank = strrchr(safe, ' ');
    if (blank && !blank[1 + strspn(blank + 1, "0123456789.")]) {
        *blank = '_';
        export->renamed = true;
    }
    if (*safe == '#' || text_starts_with(safe, "//")) { // starts a comment
        *safe = '_';
        export->renamed = true;
    }
    return safe;
}

// Alone on a line, "step: assemble 4" or "n=2 4" could be a batch system's words around the data.
static bool could_be_prose(const char *name) {
    size_t blanks = 0;
    for (const char *next = name; *next; next++) {
        blanks += *next == ' ';
        if (*next == '=' || (*next == ':' && (!next[1] || next[1] == ' ')))
            return true;
    }
    return blanks >= 3;
}

static void put_stacks(struct export *export, struct stacks *stacks, const int64_t *weights) {
    char **names = allocate(stacks->functions.count, sizeof *names);
    for (uint32_t step = 0; step < stacks->steps.count; step++) {
        if (!weights[step])
            continue;
        size_t depth;
        const uint32_t *path = stacks_path(stacks, step, &depth);
        for (size_t i = 0; i < depth; i++) {
            uint32_t function = stacks->steps.items[path[i]].function;
            if (!names[function])
                names[function] = folded_name(export, stacks->functions.items[function].name);
            fputs(names[function], export->stream);
            if (i + 1 < depth || (depth == 1 && could_be_prose(names[function])))
                fputc(';', export->stream);
        }
        fprintf(export->stream, " %" PRId64 "\n", weights[step]);
    }
    for (size_t i = 0; i < stacks->functions.count; i++)
        free(names[i]);
    free(names);
    export_note_renaming(export);
}

static double choose_time_unit(struct export *export, const struct stacks *stacks) {
    uint32_t metric = export->query->metric;
    struct weights trial = stacks_weigh(stacks, export_weighing(export, metric, MICROSECONDS));
    bool finer = trial.rounded && trial.sum < SHORT_RUN_MICROSECONDS;
    weights_free(&trial);
    export_note(export, "The weights are %s of '%s'.", finer ? "nanoseconds" : "microseconds",
                export_metric_name(export, metric));
    return finer ? NANOSECONDS : MICROSECONDS;
}

static bool write_folded(struct export *export, struct error *error) {
    if (!export_need_paths(export, error))
        return false;
    uint32_t metric = export->query->metric;
    struct stacks stacks;
    struct weights weights;
    stacks_open(&stacks, export->query, false);
    double per_second = export_is_time(export, metric) ? choose_time_unit(export, &stacks) : 1;
    bool fits = export_weigh(export, &stacks, per_second, &weights, error);
    if (fits) {
        put_stacks(export, &stacks, weights.self);
        export_note_losses(export, KEEPS_PATHS);
    }
    weights_free(&weights);
    stacks_close(&stacks);
    return fits;
}

const struct exporter exporter_folded = {.name = "folded", .write = write_folded};
