// What the commands do with a profile once they have read it.
#include "analysis/diagnose/diagnoses.h"
#include "analysis/engine/abilities.h"
#include "analysis/filter/choose.h"
#include "analysis/listings/calls.h"
#include "analysis/listings/line_text.h"
#include "analysis/listings/outline.h"
#include "analysis/listings/top.h"
#include "analysis/listings/tree.h"
#include "analysis/memory/holders.h"
#include "base/hash.h"
#include "fuzz.h"
#include "model/merge.h"
#include "views/export/export.h"
#include "views/page/profile_page.h"
#include "views/pictures/call_graph.h"
#include "views/pictures/flame.h"
#include "views/pictures/scaling_plot.h"
#include "views/tables/diff_view.h"
#include "views/tables/info_view.h"
#include "views/tables/io_view.h"
#include "views/tables/lines_view.h"
#include "views/tables/listing_views.h"
#include "views/tables/memory_view.h"
#include "views/tables/messages_view.h"
#include "views/tables/ranks_view.h"
#include "views/tables/report_view.h"
#include "views/tables/scale_view.h"
#include "views/tables/stacks_view.h"
#include "views/tables/timeline_view.h"
#include "views/tables/timers_view.h"
#include "views/tables/waits_view.h"

#include <math.h>

enum {
    VARIATIONS = 36, // see start_scene
    VIEWS_PER_INPUT = 3
};

bool exercise_everything;

struct scene {
    struct profile *profile;
    struct selection selection;
    struct query query;
    struct output output;
    struct pattern *pattern;
    double threshold;
    unsigned variation;
    struct error error;
};

static void show_top(struct scene *scene) {
    struct listing listing;
    list_top(&scene->query, &listing);
    choose_rows(&listing, &(struct row_choice){.sort = "total", .limit = 5}, &scene->error);
    view_top(&scene->output, &listing);
    listing_free(&listing);
}

static void show_tree(struct scene *scene) {
    if (!need_paths(&scene->query, &scene->error))
        return;
    struct listing listing;
    struct tree_options options = {.inverted = scene->variation % 2,
                                   .threshold = scene->threshold,
                                   .fold_recursion = scene->threshold > 0};
    list_tree(&scene->query, options, &listing);
    size_t trunk =
        options.fold_recursion && !options.inverted ? trunk_length(&listing, &scene->selection) : 0;
    view_tree(&scene->output, &listing, trunk);
    struct flame_options picture = {
        .title = "", .palette = palette_for(&listing, false), .tree = options, .width = 1200};
    write_flame(scene->output.stream, &listing, &picture);
    listing_free(&listing);
}

static void show_report(struct scene *scene) {
    struct findings findings;
    if (!findings_of(scene->profile, &scene->selection, &findings, &scene->error))
        return;
    view_report(&scene->output, &findings, &(struct report_options){.source = "profile"});
    view_info(&scene->output, &findings);
    findings_free(&findings);
}

static void show_timers(struct scene *scene) {
    struct timer_table table;
    struct timer_options options = {.threshold = scene->threshold,
                                    .functions = scene->variation % 2};
    if (!timer_table_build(&table, scene->profile, scene->selection, options, &scene->error))
        return;
    view_timers(&scene->output, &table);
    timer_table_free(&table);
}

static void show_callers(struct scene *scene) {
    struct listing listing;
    if (!list_callers(&scene->query, scene->pattern, &listing, &scene->error))
        return;
    view_callers(&scene->output, &listing);
    listing_free(&listing);
}

static void show_lines(struct scene *scene) {
    struct annotation annotation;
    if (!annotate_matches(&annotation, &scene->query, scene->pattern, 10, &scene->error))
        return;
    annotation_add_text(&annotation, scene->profile, &(struct source_options){.context = 3});
    view_lines(&scene->output, &annotation);
    annotation_free(&annotation);
}

static void show_ranks(struct scene *scene) {
    struct balance balance;
    if (!balance_of(&balance, scene->profile, &scene->selection, &scene->error))
        return;
    diagnose_balance(&balance);
    view_ranks(&scene->output, &balance, 16);
    balance_free(&balance);
}

static void show_waits(struct scene *scene) {
    AUTO(waits_free) struct waits waits;
    if (waits_of(&waits, scene->profile, &scene->selection, &scene->error))
        view_waits(&scene->output, &waits, 16);
}

static void show_io(struct scene *scene) {
    AUTO(file_costs_free) struct file_costs costs;
    if (file_costs_of(&costs, scene->profile, &scene->selection, &scene->error))
        view_io(&scene->output, &costs, 20);
}

static void show_memory(struct scene *scene) {
    AUTO(memory_free) struct memory memory;
    if (memory_of(&memory, scene->profile, &scene->selection, &scene->error))
        view_memory(&scene->output, &memory, 15);
}

static void show_messages(struct scene *scene) {
    AUTO(traffic_free) struct traffic traffic;
    if (!traffic_of(&traffic, scene->profile, &scene->selection, 20, &scene->error))
        return;
    AUTO(lateness_free) struct lateness lateness;
    lateness_of(&lateness, scene->profile, &scene->selection);
    lateness_name_work(&lateness, MOST_ORIGINS);
    view_messages(&scene->output, &traffic, &lateness, 20);
}

static void show_timeline(struct scene *scene) {
    AUTO(course_close) struct course course;
    if (!course_open(&course, scene->profile, &scene->selection, &scene->error))
        return;
    AUTO(changes_free) struct changes changes = changes_of(&course);
    view_timeline(&scene->output, &course, &changes, 6);
}

static void show_stacks(struct scene *scene) {
    struct standings standings;
    bool internals = scene->variation % 2;
    if (standings_of(&standings, scene->profile, &scene->selection, internals, &scene->error))
        view_stacks(&scene->output, &standings, 5, internals);
    standings_free(&standings);
}

static void show_graph(struct scene *scene) {
    if (!need_calls(&scene->query, &scene->error))
        return;
    struct pruned_graph graph;
    struct graph_drawing drawing;
    pruned_graph_build(&graph, &scene->query, (struct pruning)USUAL_PRUNING);
    graph_drawing_start(&drawing, &graph);
    free(graph_drawing_dot(&drawing, ""));
    graph_drawing_free(&drawing);
    pruned_graph_free(&graph);
}

static void show_page(struct scene *scene) {
    write_profile_page(scene->output.stream, scene->profile, &scene->selection,
                       &(struct page_options){.title = "", .threshold = NAN}, &scene->error);
}

static void write_exports(struct scene *scene) {
    for (size_t i = 0; exporters[i]; i++) {
        bool own = exporters[i]->opens_own_files;
        if (own && scene->variation % 9) // it waits for the disk
            continue;
        char *path = format_text("%sexport", sandbox_folder());
        struct export export = {.query = &scene->query,
                                .path = path,
                                .stream = own ? NULL : scene->output.stream,
                                .threshold = scene->threshold};
        exporters[i]->write(&export, &scene->error);
        for (size_t note = 0; note < export.notes.count; note++)
            free(export.notes.items[note]);
        VECTOR_FREE(export.notes);
        free(path);
    }
}

static void compare(struct scene *scene, struct profile *other) {
    struct run runs[] = {{scene->profile, "old"}, {other, "new"}};
    struct diff_options options = {.tree = scene->variation / 2 % 2, .threshold = scene->threshold};
    struct diff diff;
    struct scaling scaling;
    if (diff_runs(&diff, runs, 1, 2, &scene->selection, options, &scene->error)) {
        view_diff(&scene->output, &diff, NULL);
        diff_free(&diff);
    }
    if (scaling_of(&scaling, runs, 2, &scene->selection, options.tree, &scene->error)) {
        view_scaling(&scene->output, &scaling);
        write_scaling_svg(scene->output.stream, "", &scaling);
        scaling_free(&scaling);
    }
}

static void merge_and_compare(struct scene *scene) {
    struct profile *sum = profile_new("");
    bool merged = true;
    for (int i = 0; merged && i < 2; i++)
        merged = profile_merge(sum, scene->profile, scene->variation % 2, &scene->error);
    if (merged && profile_validate(sum, &scene->error))
        compare(scene, sum);
    profile_free(sum);
}

static void (*const views[])(struct scene *) = {
    show_top,    show_tree,  show_report, show_timers,   show_callers,     show_lines,
    show_ranks,  show_waits, show_io,     show_memory,   show_messages,    show_timeline,
    show_stacks, show_graph, show_page,   write_exports, merge_and_compare};

// The periods differ, so that the variations mix the options.
static bool start_scene(struct scene *scene) {
    const struct profile *profile = scene->profile;
    struct selection *selection = &scene->selection;
    unsigned variation = scene->variation;
    scene->output.format = variation % 4;
    scene->output.width = variation % 3 ? 100 : 40;
    scene->threshold = variation % 3 ? 0.005 : 0;
    selection->grouping = variation < VARIATIONS / 2 ? BY_FUNCTION : variation % (BY_ACTIVITY + 1);
    selection->statistic = variation % (STAT_SUM + 1);
    selection->no_inline = selection->full_names = variation % 7 == 1;
    if (variation % 7 > 3 && profile->metrics.count)
        selection->metric =
            text_of(profile, profile->metrics.items[variation % profile->metrics.count].name);
    if (variation % 11 == 5)
        VECTOR_PUSH(selection->under, pattern_new("a", &scene->error));
    if (variation % 11 == 6)
        VECTOR_PUSH(selection->excluded, pattern_new("l", &scene->error));
    scene->pattern = pattern_new("e", &scene->error);
    return query_open(&scene->query, profile, selection, &scene->error);
}

static void show(const struct profile *profile, unsigned variation, size_t first, size_t count) {
    struct scene scene = {.profile = (struct profile *)profile,
                          .output.stream = fopen("/dev/null", "we"),
                          .variation = variation};
    if (start_scene(&scene)) {
        for (size_t i = first; i < first + count; i++)
            views[i % COUNT_OF(views)](&scene);
        query_close(&scene.query);
    } else {
        show_report(&scene);
    }
    fclose(scene.output.stream);
    pattern_free(scene.pattern);
    selection_free(&scene.selection);
}

void exercise(const struct profile *profile, struct bytes input) {
    uint64_t choice = hash_bytes(input.data, input.size);
    for (unsigned variation = 0; variation < VARIATIONS; variation++)
        if (exercise_everything)
            show(profile, variation, 0, COUNT_OF(views));
        else if (variation == choice % VARIATIONS)
            show(profile, variation, choice >> 32, VIEWS_PER_INPUT);
}
