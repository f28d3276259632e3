#include "analysis/listings/timers.h"
#include "base/quantity.h"
#include "cli/commands/compared_runs.h"
#include "views/layout/prose.h"
#include "views/page/comparison_pages.h"
#include "views/tables/diff_view.h"

#include <math.h>
#include <string.h>

#define TREE_THRESHOLD 0.005
#define FLAME_THRESHOLD 0.0002

enum {
    USUAL_ROWS = 15,
    EXIT_REGRESSION = 1
};

struct sides {
    struct runs runs;
    size_t old_count;
};

static struct sides open_sides(const struct arguments *arguments) {
    size_t count = arguments->operands.count, split = count == 2 ? 1 : 0;
    for (size_t i = 0; i < arguments->options.count; i++)
        if (!strcmp(arguments->options.items[i].option->name, "vs"))
            split = arguments->options.items[i].operands_before;
    if (split == 0 || split == count)
        die("usage: nestprof diff OLD NEW, or nestprof diff OLD... --vs NEW...");
    struct sides sides = {0};
    runs_open(&sides.runs, arguments, arguments->operands.items, split);
    sides.old_count = sides.runs.list.count;
    runs_open(&sides.runs, arguments, arguments->operands.items + split, count - split);
    return sides;
}

static bool compare(struct diff *diff, const struct sides *sides, const struct selection *selection,
                    struct diff_options options, struct error *error) {
    return diff_runs(diff, sides->runs.list.items, sides->old_count, sides->runs.list.count,
                     selection, options, error);
}

static bool compare_timers(struct diff *timers, const struct diff *diff, const struct sides *sides,
                           struct selection selection) {
    bool wanted = !selection.metric && !selection.under.count && !selection.excluded.count &&
                  diff->listing.meaning != MEANING_TIMER_TIME;
    for (size_t i = 0; i < sides->runs.list.count; i++)
        wanted &= has_timers(sides->runs.list.items[i].profile);
    struct error error;
    selection.metric = METRIC_TIME;
    selection.grouping = BY_TIMER;
    return wanted && compare(timers, sides, &selection, (struct diff_options){0}, &error);
}

// A limit on the rows shown must not hide a regression, so that comes after this.
static const struct change *find_regression(const struct diff *diff,
                                            const struct row_choice *choice, double limit) {
    if (!choice->match && !choice->where)
        return change_exceeds(&diff->whole, limit) ? &diff->whole : NULL;
    for (size_t i = 0; i < diff->listing.rows.count; i++) {
        const struct row *row = &diff->listing.rows.items[i];
        bool only_an_ancestor = i + 1 < diff->listing.rows.count && row[1].depth > row->depth;
        if (!only_an_ancestor && change_exceeds(&diff->changes.items[row->position], limit))
            return &diff->changes.items[row->position];
    }
    return NULL;
}

static void show(struct view_request *request, const struct arguments *arguments,
                 const struct sides *sides, const struct diff *diff, bool nested) {
    struct diff timers, tree;
    struct error error;
    bool by_timers = !nested && compare_timers(&timers, diff, sides, request->selection);
    struct output_file file = redirect_output(request, arguments);
    if (output_is(arguments, "html")) {
        struct diff_options options = {.tree = true, .threshold = FLAME_THRESHOLD, .by_size = true};
        bool has_tree = compare(&tree, sides, &request->selection, options, &error);
        AUTO_FREE char *title =
            format_text("%s against %s", sides->runs.list.items[sides->old_count].name,
                        sides->runs.list.items[0].name);
        write_diff_page(file.stream, title, diff, by_timers ? &timers : NULL,
                        has_tree ? &tree : NULL);
        if (has_tree)
            diff_free(&tree);
    } else {
        view_diff(&request->output, diff, by_timers ? &timers : NULL);
    }
    // In a pull request the warnings belong with the table.
    bool in_table = request->output.format == FORMAT_MARKDOWN;
    for (size_t i = 0; in_table && i < diff->listing.warnings.count; i++)
        print_warning(&request->output, diff->listing.warnings.items[i]);
    commit_output(&file);
    if (!in_table)
        view_request_warn(request, &diff->listing);
    if (by_timers)
        diff_free(&timers);
}

static int run_diff(const struct arguments *arguments) {
    bool as_page = output_is(arguments, "html");
    struct diff_options options = {.tree = option_given(arguments, "tree") && !as_page,
                                   .threshold =
                                       option_percent(arguments, "threshold", TREE_THRESHOLD)};
    double limit = option_percent(arguments, "fail-over", NAN);
    AUTO(view_request_close)
    struct view_request request =
        view_request_options(arguments, options.tree || as_page ? 0 : USUAL_ROWS);
    if (!as_page)
        follow_output_name(&request, arguments);
    struct sides sides = open_sides(arguments);
    AUTO(diff_free) struct diff diff;
    struct error error;
    if (!compare(&diff, &sides, &request.selection, options, &error))
        die("%s", error.message);
    size_t rows = request.choice.limit;
    request.choice.limit = 0;
    view_request_choose(&request, &diff.listing);
    const struct change *regression = find_regression(&diff, &request.choice, limit);
    choose_rows(&diff.listing, &(struct row_choice){.limit = rows}, &error);
    show(&request, arguments, &sides, &diff, options.tree);
    int status = regression ? EXIT_REGRESSION : 0;
    if (regression)
        say("%s rose significantly, by more than %s", regression->label.name ?: "the total",
            in_percent(limit).text);
    runs_close(&sides.runs);
    return status;
}

static const struct option_group diff_options = {
    "Options",
    (const struct option[]){
        {"vs", 0, NULL, "the profiles before this are the old runs, and those after it the new"},
        {"tree", 0, NULL, "show where in the call tree the change arose"},
        {"fail-over", 0, "PERCENT",
         "exit with 1 on a significant rise of over this much: of the total, or with --match or "
         "--where of any row chosen"},
        {"output", 'o', "FILE", "write there; FILE.html is a page with a differential flame graph"},
        {0},
    }};

const struct command command_diff = {
    .name = "diff",
    .usage = "[options] OLD... --vs NEW...",
    .summary = "What got slower?",
    .description = "Rows are changes in self time, which add up to the whole change. For recorded "
                   "runs that is CPU time, unless you give --metric wall or time. With two "
                   "profiles, --vs may be left out. Several runs "
                   "on each side measure the noise. In --where and --sort, self is a row's change "
                   "and total its new value.",
    .example = "nestprof diff before.nprof after.nprof\n"
               "nestprof diff main-*.nprof --vs branch-*.nprof --fail-over 5% --format markdown",
    .groups = {&diff_options, &data_options, &row_options, &output_options},
    .least_operands = 2,
    .run = run_diff,
};
