#include "analysis/memory/choose_holders.h"
#include "cli/commands/view_request.h"
#include "views/tables/memory_view.h"

#include <string.h>

enum {
    USUAL_ROWS = 15
};

static void make_passes(const struct profile *profile) {
    struct error error;
    AUTO(memory_free) struct memory memory;
    memory_of(&memory, profile, &(struct selection){0}, &error);
}

static const char *column_of_metric(const char *metric) {
    if (!metric || !strcmp(metric, METRIC_HEAP_PEAK))
        return NULL;
    if (!strcmp(metric, METRIC_HEAP_LIVE))
        return "at_end";
    if (strcmp(metric, METRIC_HEAP_ALLOCATED) != 0)
        die("memory sorts by the metric " METRIC_HEAP_PEAK ", " METRIC_HEAP_LIVE
            " or " METRIC_HEAP_ALLOCATED);
    return "allocated";
}

static void refuse_other_figures(const struct selection *selection) {
    if (selection->statistic != STAT_DEFAULT && selection->statistic != STAT_MAX)
        die("memory shows the process with the highest peak. --rank chooses another, and "
            "`top --metric heap-peak` takes --stat");
    if (selection->grouping != BY_FUNCTION && selection->grouping != BY_LINE)
        die("memory groups by function or by line. `top --metric heap-peak` takes any --by");
}

static int run_memory(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    refuse_other_figures(&request.selection);
    const char *column = column_of_metric(request.selection.metric);
    request.choice.sort = request.choice.sort ?: column;
    AUTO(memory_free) struct memory memory;
    struct error error;
    if (!memory_of(&memory, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    if (!choose_holders(&memory, &request.choice, &error))
        die("%s", error.message);
    view_memory(&request.output, &memory, request.choice.limit);
    view_request_warn(&request, &memory.texts);
    return 0;
}

static const struct option_group print_options = {
    "Group and print", (const struct option[]){
                           {"by", 0, "GROUP", "function (default) or line"},
                           {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
                           {0},
                       }};

const struct command command_memory = {
    .name = "memory",
    .usage = "[options] PROFILE...",
    .summary = "Who holds the memory at its peak, and what keeps growing?",
    .description = "Shows the heap of the process with the highest peak, by your function. What is "
                   "held at the end need not be a leak: `run --with memcheck` proves those. "
                   "--where and --sort take peak, at_end, allocated and growth.",
    .example = "nestprof memory job.nprof\n"
               "nestprof memory job.nprof --rank 3 --by line --sort at_end",
    .groups = {&data_options, &row_options, &print_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_memory,
};
