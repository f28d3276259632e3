#include "cli/commands/view_request.h"

#include "analysis/engine/folding.h"
#include "analysis/filter/where_tokens.h"
#include "analysis/listings/emptiness.h"
#include "base/text.h"
#include "cli/commands/window_request.h"
#include "cli/console/terminal.h"
#include "pack/open.h"
#include "views/layout/prose.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

const struct option_group data_options = {
    "Choose the data",
    (const struct option[]){
        {"metric", 0, "NAME",
         "what to show, such as cpu, wall or heap-peak; `nestprof info` lists a profile's metrics"},
        {"rank", 0, "LIST", "only these ranks, such as 0,4-7"},
        {"thread", 0, "LIST", "only these threads; `top --by thread` lists them"},
        {"stat", 0, "STAT", "over ranks: mean (default), max, min or sum"},
        {"under", 0, "REGEX", "only paths through a matching function, timer or stage"},
        {"exclude", 0, "REGEX", "leave out paths through a match"},
        {"from", 0, "TIME",
         "only samples from then on, such as 90s, 2min or 50% of the run; not for timers, threads, "
         "io, memory, messages, stacks or info"},
        {"until", 0, "TIME", "only samples up to then, likewise"},
        {"no-inline", 0, NULL, "give an inlined function's cost to the function that holds it"},
        {"full-names", 0, NULL, "keep argument lists, and never shorten a name"},
        {"threshold", 0, "PERCENT", "in trees, gather smaller branches as `other`; 0 shows all"},
        {"as-ranks", 0, NULL, "treat each profile as one rank, instead of adding them up"},
        {"binary", 0, "FILE", "the executable of gmon.out, or a gperftools profile's if moved"},
        {"search-path", 0, "DIR",
         "look here for a gperftools profile's moved libraries; may be repeated"},
        {0},
    }};

const struct option_group row_options = {
    "Choose rows (their figures stay the same)",
    (const struct option[]){
        {"match", 0, "REGEX", "only rows with a matching name"},
        {"where", 0, "EXPR", "only rows that pass, such as \"total > 2% and name ~ '::'\""},
        {"sort", 0, "COLUMN", "any column: self, total, calls, name, flops, a counter..."},
        {"reverse", 0, NULL, "smallest first"},
        {"rows", 'n', "N", "at most N rows; 0 is all"},
        {0},
    }};

const struct option_group output_options = {
    "Group and print",
    (const struct option[]){
        {"by", 0, "GROUP",
         "function (default), line, file, class, module, timer, stage, thread, process, rank, "
         "caller or activity"},
        {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
        {0},
    }};

const struct option_group folding_options = {
    "MPI and OpenMP",
    (const struct option[]){
        {"internals", 0, NULL, "show the functions inside their calls, instead of the call alone"},
        {"fold-internals", 0, NULL, "show the call alone in another tool's file too"},
        {0},
    }};

const struct option_group mix_options = {
    "Is it vectorised?",
    (const struct option[]){
        {"mix", 0, NULL, "show the shares of packed floating point, memory accesses and divisions"},
        {0},
    }};

static void read_numbers(const struct arguments *arguments, const char *name,
                         struct number_list *list) {
    struct error error;
    const char *text;
    for (size_t position = 0; (text = option_next(arguments, name, &position));)
        if (!number_list_parse(list, text, &error))
            die("--%s: %s", name, error.message);
}

static struct pattern *read_pattern(const char *name, const char *text) {
    struct error error;
    struct pattern *pattern = pattern_new(text, &error);
    if (!pattern)
        die("--%s: %s", name, error.message);
    return pattern;
}

static void read_selection(const struct arguments *arguments, struct selection *selection) {
    selection->metric = option_value(arguments, "metric");
    selection->statistic = 1 + option_choice(arguments, "stat", statistic_names + 1, -1);
    selection->grouping = option_choice(arguments, "by", grouping_names, BY_FUNCTION);
    selection->no_inline = option_given(arguments, "no-inline");
    selection->full_names = option_given(arguments, "full-names");
    if (window_is_asked_for(arguments)) {
        selection->from = option_value(arguments, "from");
        selection->until = option_value(arguments, "until");
    }
    read_numbers(arguments, "rank", &selection->ranks);
    read_numbers(arguments, "thread", &selection->threads);
    const char *text;
    for (size_t position = 0; (text = option_next(arguments, "under", &position));)
        VECTOR_PUSH(selection->under, read_pattern("under", text));
    for (size_t position = 0; (text = option_next(arguments, "exclude", &position));)
        VECTOR_PUSH(selection->excluded, read_pattern("exclude", text));
}

static char *as_shell_words(const char *const *paths, size_t count) {
    struct buffer words = {0};
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *word = text_shell_path(paths[i]);
        buffer_printf(&words, "%s%s", i ? " " : "", word);
    }
    return buffer_take(&words);
}

struct profile *open_profiles(const struct arguments *arguments, const char *const *paths,
                              size_t count) {
    struct read_options options = {.as_ranks = option_given(arguments, "as-ranks"),
                                   .binary = option_value(arguments, "binary"),
                                   .skim = arguments->command->passes &&
                                           !arguments->command->checks_whole_file};
    const char *folder;
    for (size_t position = 0; (folder = option_next(arguments, "search-path", &position));)
        VECTOR_PUSH(options.search_path, folder);
    struct error error;
    struct profile *profile = profiles_open(paths, count, &options, &error);
    VECTOR_FREE(options.search_path);
    if (!profile)
        die("%s", error.message);
    bool shows_counters =
        arguments->command->shows_counters && profile->counters.count && profile->complete;
    if (!need_costs(profile, &error) && !shows_counters)
        die("%s: %s", as_shell_words(paths, count), error.message);
    if (window_is_asked_for(arguments)) {
        AUTO_FREE char *source = as_shell_words(paths, count);
        window_apply(arguments, profile, source);
    }
    return profile;
}

// A reader that has seen enough, such as head, is no error.
static void end_quietly(int signal_number) {
    (void)signal_number;
    _exit(0);
}

struct view_request view_request_options(const struct arguments *arguments, size_t usual_rows) {
    static const char *const formats[] = {"text", "csv", "json", "markdown", NULL};
    struct view_request request = {.output = output_to(stdout)};
    signal(SIGPIPE, end_quietly);
    read_selection(arguments, &request.selection);
    request.output.format = option_choice(arguments, "format", formats, FORMAT_TEXT);
    request.output.whole_names = request.selection.full_names;
    request.output.shows_mix = option_given(arguments, "mix");
    request.shows_internals = option_given(arguments, "internals");
    request.folds_foreign = option_given(arguments, "fold-internals");
    request.choice = (struct row_choice){
        .match = option_value(arguments, "match"),
        .where = option_value(arguments, "where"),
        .sort = option_value(arguments, "sort"),
        .reverse = option_given(arguments, "reverse"),
        .limit = (size_t)option_integer(arguments, "rows", 0, INT_MAX,
                                        is_for_people(&request.output) ? (long)usual_rows : 0)};
    return request;
}

struct view_request view_request_open(const struct arguments *arguments, size_t usual_rows) {
    size_t profile_count = arguments->operands.count;
    struct pattern *pattern = NULL;
    struct error error;
    if (arguments->command->ends_with_pattern &&
        !(pattern = pattern_new(arguments->operands.items[--profile_count], &error)))
        die("%s", error.message);
    struct view_request request = view_request_options(arguments, usual_rows);
    request.pattern = pattern;
    request.profile = open_profiles(arguments, arguments->operands.items, profile_count);
    request.source = as_shell_words(arguments->operands.items, profile_count);
    return request;
}

void view_request_refuse_metric(const struct view_request *request, const char *own,
                                const char *reason) {
    const char *metric = request->selection.metric;
    if (metric && (!own || strcmp(metric, own) != 0))
        die("%s, so --metric does not apply", reason);
}

void view_request_need_mean(const struct view_request *request, const char *message) {
    if (request->selection.statistic != STAT_DEFAULT && request->selection.statistic != STAT_MEAN)
        die("%s", message);
}

struct query view_request_query(const struct view_request *request) {
    struct query query;
    struct error error;
    if (!query_open(&query, request->profile, &request->selection, &error))
        die("%s: %s", request->source, error.message);
    return query;
}

static bool tests_for_internals(const struct query *query, const char *where) {
    struct tokens tokens = {.next = where};
    struct error ignored;
    bool tests = false, is_value = false;
    while (!tests && tokens_advance(&tokens, &ignored) && tokens.kind != TOKEN_END) {
        tests = is_value ? names_an_internal(query, buffer_text(&tokens.text))
                         : tokens_at(&tokens, "module");
        is_value = tokens_at(&tokens, "~") || tokens_at(&tokens, "=~") || tokens_at(&tokens, "=") ||
                   tokens_at(&tokens, "==");
    }
    buffer_free(&tokens.text);
    return tests;
}

// No row may be hidden from an option that asks for it.
static bool asks_for_internals(const struct view_request *request, const struct query *query) {
    bool asks = request->choice.where && tests_for_internals(query, request->choice.where);
    for (size_t i = 0; i < request->selection.under.count; i++)
        asks = asks || names_an_internal(query, pattern_text(request->selection.under.items[i]));
    return asks || (request->choice.match && names_an_internal(query, request->choice.match));
}

bool view_request_folds(const struct view_request *request) {
    bool is_ours = profile_fact(request->profile, FACT_SAMPLER) != NULL;
    return !request->shows_internals && (is_ours || request->folds_foreign);
}

struct query view_request_folded_query(const struct view_request *request,
                                       struct selection *folded) {
    struct query query = view_request_query(request);
    *folded = request->selection;
    if (view_request_folds(request) && !asks_for_internals(request, &query))
        folded->folding = FOLD_INTERNALS;
    query.selection = folded;
    return query;
}

void view_request_choose(const struct view_request *request, struct listing *listing) {
    struct error error;
    if (!choose_rows(listing, &request->choice, &error))
        die("%s", error.message);
}

void view_request_warn(const struct view_request *request, const struct listing *listing) {
    if (request->output.format == FORMAT_JSON)
        return;
    struct output output = output_to(stderr);
    fflush(stdout);
    for (size_t i = 0; i < listing->warnings.count; i++)
        print_warning(&output, listing->warnings.items[i]);
}

void view_request_close(struct view_request *request) {
    profile_free(request->profile);
    selection_free(&request->selection);
    pattern_free(request->pattern);
    free(request->source);
}

const char *needed_output(const struct arguments *arguments, const char *extension) {
    const char *path = option_value(arguments, "output");
    if (!path)
        die("%s needs an output: -o FILE.%s", arguments->command->name, extension);
    return path;
}

struct output_file open_output(const char *path) {
    struct output_file file;
    struct error error;
    if (!output_file_open(&file, path, &error))
        die("%s", error.message);
    return file;
}

void commit_output(struct output_file *file) {
    struct error error;
    if (file->stream && !output_file_commit(file, &error))
        die("%s", error.message);
}
