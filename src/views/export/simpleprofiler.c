// The three files of CMSSW's SimpleProfiler: PREFIX_names, PREFIX_paths and PREFIX_totals.
#include "base/output_file.h"
#include "base/planted.h"
#include "base/quantity.h"
#include "base/text.h"
#include "views/export/stack_export.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define TICKS_PER_SECOND 100

enum {
    NAMES,
    PATHS,
    TOTALS,
    FILE_COUNT
};

static const char *const suffixes[] = {"_names", "_paths", "_totals"};

struct tally {
    uint32_t source;       // a function or a step of the stacks
    uint32_t id;           // in the files
    int64_t leaf, in_path; // samples
    uint64_t seen;         // frames, so that recursion counts each time
};

struct tallies {
    VECTOR(struct tally) functions, paths;
    uint32_t *id_of; // by function of the stacks
    size_t edges;
};

static int by_falling_leaf(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    if (a->leaf != b->leaf)
        return a->leaf < b->leaf ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

static struct tallies count_up(const struct stacks *stacks, const struct weights *weights) {
    struct tallies tallies = {.id_of = allocate(stacks->functions.count, sizeof(uint32_t))};
    AUTO(id_map_free) struct id_map ids = {0}, edges = {0};
    AUTO_FREE uint32_t *levels = stacks_recursion_levels(stacks);
    for (uint32_t i = 0; i < stacks->steps.count; i++) {
        struct stack_step step = stacks->steps.items[i];
        if (!weights->total[i])
            continue;
        uint32_t id = id_map_intern(&ids, step.function, (uint32_t)tallies.functions.count);
        while (id >= tallies.functions.count)
            VECTOR_PUSH(tallies.functions, (struct tally){.source = step.function, .id = id});
        tallies.id_of[step.function] = id;
        tallies.functions.items[id].leaf += weights->self[i];
        tallies.functions.items[id].seen += (uint64_t)weights->total[i];
        tallies.functions.items[id].in_path += levels[i] == 1 ? weights->total[i] : 0;
        if (step.parent != NO_ID)
            id_map_intern(&edges, id_pair(stacks->steps.items[step.parent].function, id), 0);
        struct tally path = {i, (uint32_t)tallies.paths.count, .leaf = weights->self[i]};
        if (path.leaf)
            VECTOR_PUSH(tallies.paths, path);
    }
    if (tallies.paths.count) {
        qsort(tallies.paths.items, tallies.paths.count, sizeof(struct tally), by_falling_leaf);
        qsort(tallies.functions.items, tallies.functions.count, sizeof(struct tally),
              by_falling_leaf);
    }
    tallies.edges = edges.count;
    return tallies;
}

static void put_files(struct export *export, struct stacks *stacks, const struct weights *weights,
                      const struct output_file *files) {
    struct tallies tallies = count_up(stacks, weights);
    for (size_t i = 0; i < tallies.functions.count; i++) {
        struct tally row = tallies.functions.items[i];
        AUTO_FREE char *name =
            export_safe_name(export, stacks->functions.items[row.source].name, "\"", '\'');
        fprintf(files[NAMES].stream,
                "%u\t0\t%" PRId64 "\t%" PRIu64 "\t%" PRId64 "\t%g\t%g\t\"%s\"\n", row.id, row.leaf,
                row.seen, row.in_path, (double)row.leaf / (double)weights->sum,
                (double)row.in_path / (double)weights->sum, name);
    }
    for (size_t i = 0; i < tallies.paths.count; i++) {
        struct tally row = tallies.paths.items[i];
        size_t depth;
        const uint32_t *path = stacks_path(stacks, row.source, &depth);
        fprintf(files[PATHS].stream, "%u %" PRId64 " ", row.id, row.leaf);
        for (size_t j = 0; j < depth; j++)
            fprintf(files[PATHS].stream, "%u ",
                    tallies.id_of[stacks->steps.items[path[j]].function]);
        fputc('\n', files[PATHS].stream);
    }
    fprintf(files[TOTALS].stream,
            "total_samples %" PRId64 "\ntotal_functions %zu\ntotal_paths %zu\ntotal_edges %zu\n",
            weights->sum, tallies.functions.count, tallies.paths.count, tallies.edges);
    export_note_renaming(export);
    VECTOR_FREE(tallies.functions);
    VECTOR_FREE(tallies.paths);
    free(tallies.id_of);
}

// From a folder, a prefix, or the name of one of the files. The caller frees it.
static char *choose_prefix(const struct export *export, struct error *error) {
    const struct profile *profile = export->query->profile;
    const char *path = export->path;
    size_t size = strlen(path);
    bool has_slash = size && path[size - 1] == '/';
    if (!planted_check_folder(path, error))
        return NULL;
    if (has_slash && mkdir(path, 0777) && errno != EEXIST) {
        error_set(error, "cannot make the folder %s: %s", path, strerror(errno));
        return NULL;
    }
    struct stat status;
    if (has_slash || (!stat(path, &status) && S_ISDIR(status.st_mode)))
        return format_text("%s%sprofdata_%u", path, has_slash ? "" : "/",
                           profile->threads.count ? profile->threads.items[0].pid : 0);
    const char *ending = strrchr(path, '_');
    for (size_t i = 0; ending && i < FILE_COUNT; i++)
        if (!strcmp(ending, suffixes[i]))
            size = (size_t)(ending - path);
    return copy_bytes(path, size);
}

static bool write_files(struct export *export, struct stacks *stacks, const struct weights *weights,
                        struct error *error) {
    AUTO_FREE char *prefix = choose_prefix(export, error);
    struct output_file files[FILE_COUNT];
    size_t opened = 0;
    bool good = prefix != NULL;
    while (good && opened < FILE_COUNT) {
        AUTO_FREE char *path = format_text("%s%s", prefix, suffixes[opened]);
        good = output_file_open(&files[opened], path, error);
        opened += good;
    }
    if (good)
        put_files(export, stacks, weights, files);
    // No file of an earlier set is replaced until all three are on the disk.
    for (size_t i = 0; i < opened; i++)
        good = good && output_file_sync(&files[i], error);
    for (size_t i = 0; i < opened; i++) {
        if (good)
            good = output_file_commit(&files[i], error);
        else
            output_file_discard(&files[i]);
    }
    if (good)
        export_note(export, "Wrote %s_names, with _paths and _totals beside it.", prefix);
    return good;
}

// The files state no unit, and their readers take a count for 10 ms.
static bool write_simpleprofiler(struct export *export, struct error *error) {
    if (!export_need_paths(export, error))
        return false;
    uint32_t metric = export->query->metric;
    AUTO(stacks_close) struct stacks stacks;
    AUTO(weights_free) struct weights weights;
    stacks_open(&stacks, export->query, false);
    export_note(export, "One count is %s of '%s'.",
                export_is_time(export, metric) ? in_seconds(1.0 / TICKS_PER_SECOND).text
                                               : "one unit",
                export_metric_name(export, metric));
    bool good = export_weigh(export, &stacks, TICKS_PER_SECOND, &weights, error) &&
                write_files(export, &stacks, &weights, error);
    export_note_losses(export, KEEPS_PATHS);
    return good;
}

const struct exporter exporter_simpleprofiler = {
    .name = "simpleprofiler", .opens_own_files = true, .write = write_simpleprofiler};
