#include "base/output_file.h"
#include "base/text.h"
#include "cli/commands/view_request.h"
#include "cli/console/terminal.h"
#include "cli/options/output_name.h"
#include "formats/nprof/nprof.h"
#include "pack/summarise.h"
#include "views/export/export.h"
#include "views/layout/prose.h"

#include <string.h>
#include <unistd.h>

#define USUAL_THRESHOLD 0.0001

// Our own format holds the profile itself, so it takes no selection.
static const struct exporter whole_profile = {.name = "nprof", .binary = true};

static const struct exporter *find_exporter(const char *name) {
    if (name && !strcmp(name, whole_profile.name))
        return &whole_profile;
    for (size_t i = 0; name && exporters[i]; i++)
        if (!strcmp(name, exporters[i]->name))
            return exporters[i];
    struct buffer valid = {0};
    text_add_item(&valid, whole_profile.name);
    for (size_t i = 0; exporters[i]; i++)
        text_add_item(&valid, exporters[i]->name);
    die("convert needs --to with one of %s%s%s", valid.data, name ? "; not " : "",
        name ? name : "");
}

static void check_name(const struct exporter *exporter, const char *path) {
    static const char *const extensions[][2] = {{"nprof", "nprof"},     {"petsc-xml", "xml"},
                                                {"petsc-csv", "csv"},   {"pprof", "gz"},
                                                {"speedscope", "json"}, {"perfetto", "json"}};
    const char *extension = "";
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!strcmp(exporter->name, extensions[i][0]))
            extension = extensions[i][1];
    char advice[100];
    snprintf(advice, sizeof advice, "For --to %s, end the name in .%s", exporter->name,
             *extension ? extension : exporter->name);
    name_suits(path, extension, advice);
}

static void write_whole(const struct arguments *arguments, const struct view_request *request,
                        const char *path) {
    static const char *const selecting[] = {"metric",    "rank",    "thread",    "stat",
                                            "under",     "exclude", "no-inline", "by",
                                            "threshold", "from",    "until"};
    for (size_t i = 0; i < COUNT_OF(selecting); i++)
        if (option_given(arguments, selecting[i]))
            die("--to nprof keeps the whole profile, so --%s does not apply", selecting[i]);
    struct error error;
    summarise(request->profile);
    if (!nprof_write(request->profile, path, &error))
        die("%s", error.message);
}

static bool write_export(const struct exporter *exporter, struct export *export,
                         struct error *error) {
    if (exporter->opens_own_files)
        return exporter->write(export, error);
    struct output_file file;
    if (!output_file_open(&file, export->path, error))
        return false;
    export->stream = file.stream;
    if (exporter->write(export, error))
        return output_file_commit(&file, error);
    output_file_discard(&file);
    return false;
}

static void write_selection(const struct exporter *exporter, struct view_request *request,
                            const char *path, double threshold) {
    const char *preferred = exporter->preferred_metric;
    if (!request->selection.metric && preferred &&
        profile_find_metric(request->profile, preferred) != NO_ID)
        request->selection.metric = preferred;
    AUTO(query_close) struct query query = view_request_query(request);
    struct export export = {.query = &query, .path = path, .threshold = threshold};
    struct error error;
    if (!write_export(exporter, &export, &error))
        die("cannot convert %s to %s: %s", request->source, exporter->name, error.message);
    struct output messages = output_to(stderr);
    for (size_t i = 0; i < query.warnings.count; i++)
        print_warning(&messages, query.warnings.items[i]);
    for (size_t i = 0; i < export.notes.count; i++) {
        print_paragraph(&messages, "Note: ", export.notes.items[i]);
        free(export.notes.items[i]);
    }
    VECTOR_FREE(export.notes);
}

static int run_convert(const struct arguments *arguments) {
    const struct exporter *exporter = find_exporter(option_value(arguments, "to"));
    const char *path = option_value(arguments, "output") ?: "-";
    if (!strcmp(path, "-") &&
        (exporter->opens_own_files || (exporter->binary && isatty(STDOUT_FILENO))))
        die("--to %s needs an output: -o FILE", exporter->name);
    check_name(exporter, path);
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    if (exporter == &whole_profile)
        write_whole(arguments, &request, path);
    else
        write_selection(exporter, &request, path,
                        option_percent(arguments, "threshold", USUAL_THRESHOLD));
    struct output messages = output_to(stderr);
    for (size_t i = 0; i < request.profile->warnings.count; i++)
        print_warning(&messages, request.profile->warnings.items[i]);
    return 0;
}

static const struct option_group convert_options = {
    "Options", (const struct option[]){
                   {"to", 0, "FORMAT",
                    "nprof, petsc-xml, petsc-csv, pprof, callgrind, folded, speedscope, perfetto "
                    "or simpleprofiler"},
                   {"output", 'o', "FILE", "the file to write (default: standard output)"},
                   {0},
               }};

const struct command command_convert = {
    .name = "convert",
    .usage = "[options] PROFILE... --to FORMAT [-o FILE]",
    .summary = "Write the same data for another tool",
    .description = "What the format cannot hold is listed on standard error.",
    .example = "nestprof convert solver.nprof --to pprof -o solver.pb.gz\n"
               "nestprof convert job.nprof --to petsc-xml -o job.xml",
    .groups = {&convert_options, &data_options},
    .least_operands = 1,
    .run = run_convert,
};
