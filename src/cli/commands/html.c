#include "analysis/listings/own_source.h"
#include "base/text.h"
#include "cli/commands/source_request.h"
#include "cli/commands/view_request.h"
#include "cli/console/terminal.h"
#include "cli/options/output_name.h"
#include "views/layout/prose.h"
#include "views/page/profile_page.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

enum {
    MOST_SOURCE_FUNCTIONS = 100
};

static bool find_source(const struct view_request *request, const struct source_options *options,
                        struct annotation *source, struct error *error) {
    AUTO(query_close) struct query query;
    if (!query_open(&query, request->profile, &request->selection, error) ||
        !annotate_hottest(source, &query, error))
        return false;
    // The page gives the warnings of the run elsewhere.
    source->listing.warnings.count = 0;
    annotation_put_own_first(source);
    annotation_add_text(source, request->profile, options);
    if (source->functions.count)
        return true;
    annotation_free(source);
    return fail(error, "no file of the hottest functions can be read. If the source has moved, "
                       "give --source-path DIR");
}

// A page without source is still of use, so failure is only a warning.
static bool read_source(const struct arguments *arguments, const struct view_request *request,
                        struct annotation *source, struct error *error) {
    struct source_options options = read_source_options(arguments);
    options.most_found = MOST_SOURCE_FUNCTIONS;
    bool found = find_source(request, &options, source, error);
    VECTOR_FREE(options.folders.paths);
    if (found) {
        view_request_warn(request, &source->listing);
        return true;
    }
    struct output output = output_to(stderr);
    AUTO_FREE char *warning = format_text("The page has no source: %s.", error->message);
    print_warning(&output, warning);
    return false;
}

// The command as it was given, without what the reader of the page may choose. The caller frees it.
static char *command_without_choice(const struct arguments *arguments, const char *profiles) {
    struct buffer command = {0};
    buffer_printf(&command, "nestprof html %s", profiles);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        const char *name = given->option->name;
        if (!strcmp(name, "rank") || !strcmp(name, "metric") || !strcmp(name, "output"))
            continue;
        AUTO_FREE char *value = text_shell_word(given->value);
        buffer_printf(&command, " --%s", name);
        if (given->option->value)
            buffer_printf(&command, " %s", value);
    }
    return buffer_take(&command);
}

// Each view makes and frees arrays as long as the tree. Fresh pages for every one of them would
// take a third of the time on a huge profile.
static void keep_freed_memory(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
}

static int run_html(const struct arguments *arguments) {
    const char *path = needed_output(arguments, "html");
    name_suits(path, "html",
               "html writes a page: give -o FILE.html. `flame` and `graph` draw pictures");
    bool wants_source = option_given(arguments, "source");
    if (!wants_source &&
        (option_given(arguments, "source-path") || option_given(arguments, "context")))
        die("--source-path and --context need --source");
    struct page_options options = {.title = arguments->operands.items[0],
                                   .threshold = option_percent(arguments, "threshold", NAN)};
    keep_freed_memory();
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    AUTO_FREE char *command = command_without_choice(arguments, request.source);
    options.command = command;
    struct annotation source;
    struct error no_source, error;
    if (wants_source && read_source(arguments, &request, &source, &no_source))
        options.source = &source;
    else if (wants_source)
        options.why_no_source = no_source.message;
    struct selection folded = request.selection;
    folded.folding = view_request_folds(&request) ? FOLD_INTERNALS : FOLD_NOTHING;
    struct output_file file = open_output(path);
    if (!write_profile_page(file.stream, request.profile, &folded, &options, &error)) {
        output_file_discard(&file);
        die("%s: %s", request.source, error.message);
    }
    commit_output(&file);
    if (options.source)
        annotation_free(&source);
    return 0;
}

static const struct option_group html_options = {
    "Options", (const struct option[]){
                   {"output", 'o', "FILE", "the page to write"},
                   {"source", 0, NULL, "include the source code of the hottest functions"},
                   {0},
               }};

const struct command command_html = {
    .name = "html",
    .usage = "[options] PROFILE... -o FILE",
    .summary = "Write one page with every view, to open anywhere",
    .description = "The page needs no network and no server: copy it to your laptop and open it.",
    .example = "nestprof html solver.nprof -o solver.html",
    .groups = {&html_options, &source_text_options, &data_options, &folding_options},
    .least_operands = 1,
    .passes = profile_page_passes,
    .checks_whole_file = true,
    .run = run_html,
};
