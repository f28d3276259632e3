#include "views/page/profile_page.h"

#include "analysis/diagnose/diagnoses.h"
#include "analysis/diagnose/holder_time.h"
#include "analysis/filter/choose.h"
#include "analysis/listings/calls.h"
#include "analysis/listings/heat_map.h"
#include "analysis/listings/outline.h"
#include "analysis/listings/ratios.h"
#include "analysis/listings/top.h"
#include "analysis/listings/tree.h"
#include "base/quantity.h"
#include "views/page/page_aside.h"
#include "views/page/page_choices.h"
#include "views/page/page_findings.h"
#include "views/page/page_memory.h"
#include "views/page/page_rows.h"
#include "views/page/page_timeline.h"
#include "views/pictures/call_graph.h"
#include "views/pictures/palette.h"
#include "views/tables/info_view.h"
#include "views/tables/io_view.h"
#include "views/tables/lateness_view.h"
#include "views/tables/lines_view.h"
#include "views/tables/listing_data.h"
#include "views/tables/messages_view.h"
#include "views/tables/ranks_view.h"
#include "views/tables/stacks_view.h"
#include "views/tables/threads_view.h"
#include "views/tables/timers_view.h"

#include <math.h>

// What a page can hold and stay quick and small.
enum {
    HOT_SPOTS = 20,
    MOST_FUNCTIONS = 20000,
    MOST_CALLS = 100000,
    MOST_TREE_ROWS = 250000,
    MOST_HEAP_ROWS = 60000, // of the second tree, that of the heap's peak
    MOST_TIMER_ROWS = 5000,
    MOST_SECTIONS = 200,
    MOST_FILE_ROWS = 2000,
    MOST_PAIRS = 100,
    MOST_LATE_WAITS = 30,
    MOST_STACKS = 50,
};

#define MANY_NODES 100000 // the pictures are then worth a process of their own
#define MANY_RANKS 1000   // and from here on their passes are worth storing
#define OUTSIDE_ID (-2)
#define TRUNK_SHARE 0.9
#define INVERTED_THRESHOLD 0.0002 // an inverted tree is many times larger

struct page {
    struct document *document;
    struct json *json; // the document's
    const struct page_options *options;
    struct listing notes; // its warnings say what was pruned
    struct page_choices choices;
};

#define NOTE_PRUNED(page, ...)                                                                     \
    VECTOR_PUSH((page)->notes.warnings, listing_text(&(page)->notes, __VA_ARGS__))

static void write_swatch(struct records *records, const void *item) {
    record_text(records, "family", ((const struct swatch *)item)->family);
    record_text(records, "colour", ((const struct swatch *)item)->colour);
}

static void write_palette(struct json *json, const struct palette *palette,
                          const struct listing *functions) {
    json_begin_object(json, palette->by_kind ? "by_kind" : "by_library");
    json_records(json, "swatches",
                 (struct record_list){palette->swatches, palette->count, sizeof(struct swatch),
                                      write_swatch});
    json_begin_array(json, "of_function");
    for (size_t i = 0; i < functions->rows.count; i++)
        json_number(json, NULL, (double)palette_swatch(palette, &functions->rows.items[i].label));
    json_end_array(json);
    json_end_object(json);
}

static void write_functions(struct page *page, const struct query *query) {
    AUTO(listing_free) struct listing top;
    struct error error;
    list_top_with_mix(query, &top);
    add_ratios(query, &top);
    struct palette by_library = palette_for(&top, false), by_kind = palette_for(&top, true);
    json_bool(page->json, "all_functions", top.rows.count <= MOST_FUNCTIONS);
    if (top.rows.count > MOST_FUNCTIONS) {
        NOTE_PRUNED(page, "Of %s functions, the page has the %s with the largest totals.",
                    in_count((double)top.rows.count).text, in_count(MOST_FUNCTIONS).text);
        choose_rows(&top, &(struct row_choice){.sort = "total", .limit = MOST_FUNCTIONS}, &error);
        choose_rows(&top, &(struct row_choice){.sort = "self"}, &error);
    }
    json_listing_header(page->json, &top);
    json_text(page->json, "metric_words", top.metric_words);
    json_texts(page->json, "cautions", top.warnings.items, top.warnings.count);
    write_page_rows(page->document, "functions", &top, TABLE_TOP);
    write_palette(page->json, &by_library, &top);
    write_palette(page->json, &by_kind, &top);
}

static int by_falling_flow(const void *left, const void *right) {
    double a = ((const struct call *)left)->flow.total,
           b = ((const struct call *)right)->flow.total;
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a < b) - (a > b);
}

// May sort the calls, and drop some.
static void write_calls(struct page *page, struct call_graph *graph) {
    static const char *const columns[] = {"caller", "callee", "total", "calls"};
    if (graph->calls.count > MOST_CALLS) {
        NOTE_PRUNED(page, "Callers and callees are those of the %s costliest calls.",
                    in_count(MOST_CALLS).text);
        qsort(graph->calls.items, graph->calls.count, sizeof(struct call), by_falling_flow);
        graph->calls.count = MOST_CALLS;
    }
    json_begin_object(page->json, "calls");
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        json_begin_array(page->json, columns[column]);
        for (size_t i = 0; i < graph->calls.count; i++) {
            const struct call *call = &graph->calls.items[i];
            const double values[] = {page_id_of(&graph->functions[call->caller].label),
                                     page_id_of(&graph->functions[call->callee].label),
                                     call->flow.total, call->flow.calls};
            json_number(page->json, NULL, values[column]);
        }
        json_end_array(page->json);
    }
    json_end_object(page->json);
}

// A tree has two kinds of remainder: gathered branches, and the cost outside all that has a name.
static double id_in_tree(const struct row *row) {
    return row->label.function == NO_ID && !row_is_gathered(row) ? OUTSIDE_ID
                                                                 : page_id_of(&row->label);
}

// Beyond the tree's own trunk, calls are folded as long as what branches off them stays small.
static size_t folded_rows(const struct listing *tree, const struct selection *selection) {
    const struct row *rows = tree->rows.items;
    double whole = 0;
    for (size_t i = 0; i < tree->rows.count; i++)
        whole += rows[i].depth ? 0 : fmax(rows[i].total, 0);
    size_t count = trunk_length(tree, selection);
    while (count + 2 < tree->rows.count && rows[count + 2].depth == count + 2 &&
           rows[count + 1].total >= TRUNK_SHARE * whole)
        count++;
    return count > 1 ? count : 0;
}

static void write_tree(struct page *page, const struct query *query, const struct listing *tree,
                       bool inverted) {
    static const char *const columns[] = {"id", "depth", "total", "self"};
    const char *outside = NULL;
    json_begin_object(page->json, inverted ? "inverted" : "tree");
    for (size_t column = 0; column < COUNT_OF(columns); column++) {
        json_begin_array(page->json, columns[column]);
        for (size_t i = 0; i < tree->rows.count; i++) {
            const struct row *row = &tree->rows.items[i];
            const double values[] = {id_in_tree(row), row->depth, row->total, row->self};
            json_number(page->json, NULL, values[column]);
            if (id_in_tree(row) == OUTSIDE_ID)
                outside = row->label.name;
        }
        json_end_array(page->json);
    }
    json_text(page->json, "outside", outside);
    json_number(page->json, "trunk", inverted ? 0 : (double)folded_rows(tree, query->selection));
    json_end_object(page->json);
    if (tree_has_gathered(tree))
        NOTE_PRUNED(page, "In the %sflame graph, branches under %.2g%% are gathered as `other`.",
                    inverted ? "inverted " : "", 100 * tree->threshold);
}

static void write_trees(struct page *page, const struct query *query, size_t most_rows) {
    if (query->table->shape != SHAPE_TREE)
        return;
    double threshold = page->options->threshold;
    struct tree_options options = {
        .values_only = true, .threshold = isnan(threshold) ? 0 : threshold, .most_rows = most_rows};
    AUTO(listing_free) struct listing tree, inverted;
    list_tree_and_inverse(query, options, &tree, isnan(threshold) ? INVERTED_THRESHOLD : threshold,
                          &inverted);
    write_tree(page, query, &tree, false);
    write_tree(page, query, &inverted, true);
}

static void write_global(struct records *records, const void *figure) {
    write_global_figure(records, figure);
    record_number(records, "max_over_min", global_max_over_min(figure));
}

static void write_timers(struct page *page, const struct profile *profile,
                         struct selection selection) {
    struct timer_options options = {.threshold = isnan(page->options->threshold)
                                                     ? USUAL_TIMER_THRESHOLD
                                                     : page->options->threshold,
                                    .functions = true};
    struct timer_table table;
    struct error error;
    selection.metric = NULL;
    for (;; options.threshold = raised_threshold(options.threshold)) {
        if (!timer_table_build(&table, profile, selection, options, &error))
            return;
        if (table.listing.rows.count <= MOST_TIMER_ROWS || options.threshold > 1)
            break;
        timer_table_free(&table);
    }
    if (tree_has_gathered(&table.listing))
        NOTE_PRUNED(page, "Timers under %.2g%% are gathered as `other`.", 100 * options.threshold);
    json_begin_object(page->json, "timers");
    json_number(page->json, "total", table.listing.total);
    json_records(page->json, "globals", RECORDS_OF(table.globals.list, write_global));
    write_page_rows(page->document, "rows", &table.listing, TABLE_TIMERS);
    json_end_object(page->json);
    timer_table_free(&table);
}

static void write_heat_map(struct page *page, const struct profile *profile,
                           const struct selection *selection) {
    struct json *json = page->json;
    AUTO(query_close) struct query query;
    struct error error;
    if (!query_open(&query, profile, selection, &error))
        return;
    AUTO_FREE struct heat_map *map = heat_map_of(&query, &page->notes);
    json_begin_object(json, "heat");
    json_text(json, "unit", text_of(profile, profile->metrics.items[query.metric].unit_name));
    json_begin_array(json, "bins");
    for (size_t bin = 0; bin < map->bin_count; bin++) {
        json_begin_object(json, NULL);
        json_number(json, "first", map->bins[bin].first);
        json_number(json, "last", map->bins[bin].last);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "rows");
    for (size_t row = 0; row < map->row_count; row++) {
        json_begin_object(json, NULL);
        json_number(json, "id", page_id_of(&map->rows[row].label));
        json_text(json, "name", map->rows[row].label.name);
        json_begin_array(json, "values");
        for (size_t bin = 0; bin < map->bin_count; bin++)
            json_number(json, NULL, map->rows[row].values[bin]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_ranks(struct page *page, const struct findings *findings,
                        const struct selection *selection) {
    struct balance balance;
    struct error error;
    if (findings->overview.ranks < 2 || !balance_of(&balance, findings->profile, selection, &error))
        return;
    diagnose_balance(&balance);
    offer_notable_ranks(&page->choices, findings, &balance);
    json_begin_object(page->json, "ranks");
    json_balance(page->json, &balance);
    write_heat_map(page, findings->profile, selection);
    json_end_object(page->json);
    balance_free(&balance);
}

static void write_files(struct page *page, const struct profile *profile,
                        const struct selection *selection) {
    AUTO(file_costs_free) struct file_costs costs;
    struct error error;
    if (!file_costs_of(&costs, profile, selection, &error) || !costs.known)
        return;
    if (costs.rows.count > MOST_FILE_ROWS)
        NOTE_PRUNED(page, "Of %s rows of files, the page has the %s costliest.",
                    in_count((double)costs.rows.count).text, in_count(MOST_FILE_ROWS).text);
    json_begin_object(page->json, "io");
    json_file_costs(page->json, &costs, MOST_FILE_ROWS);
    json_end_object(page->json);
}

static void write_messages(struct page *page, const struct profile *profile,
                           const struct selection *selection) {
    AUTO(traffic_free) struct traffic traffic;
    struct error error;
    if (!traffic_of(&traffic, profile, selection, MOST_PAIRS, &error) || !traffic.known)
        return;
    json_begin_object(page->json, "messages");
    json_traffic(page->json, &traffic);
    json_traffic_matrix(page->json, traffic.matrix);
    AUTO(lateness_free) struct lateness lateness;
    lateness_of(&lateness, profile, selection);
    lateness_name_work(&lateness, MOST_ORIGINS);
    json_lateness(page->json, &lateness, MOST_LATE_WAITS);
    json_end_object(page->json);
}

static void write_stacks(struct page *page, const struct profile *profile,
                         const struct selection *selection) {
    if (profile->complete)
        return;
    AUTO(standings_free) struct standings standings;
    struct error error;
    if (!standings_of(&standings, profile, selection, false, &error) || !standings.groups.count)
        return;
    json_begin_object(page->json, "stacks");
    json_standings(page->json, &standings, MOST_STACKS);
    json_end_object(page->json);
}

static void write_threads(struct page *page, const struct profile *profile,
                          const struct selection *selection) {
    AUTO(thread_use_free) struct thread_use use;
    struct error error;
    if (!thread_use_of(&use, profile, selection, &error) || !(use.threads > 1))
        return;
    if (use.rows.count > MOST_SECTIONS || use.locks.count > MOST_SECTIONS)
        NOTE_PRUNED(page, "Of the threads' sections and locks, the page has the %s that lose most.",
                    in_count(MOST_SECTIONS).text);
    json_begin_object(page->json, "thread_use");
    json_thread_use(page->json, &use, MOST_SECTIONS);
    json_end_object(page->json);
}

// Of the process whose holders the page lists, since others peak at other moments.
static void write_heap_peak(const struct page *whole, const struct findings *findings) {
    struct number_range rank = {findings->memory.rank, findings->memory.rank};
    AUTO(number_list_free)
    struct number_list threads =
        threads_of_process(&findings->memory, findings->profile, findings->selection);
    struct selection selection = *findings->selection;
    selection.threads = threads;
    selection.metric = METRIC_HEAP_PEAK;
    selection.statistic = STAT_DEFAULT;
    selection.ranks = (struct number_list){.ranges = {.items = &rank, .count = 1}};
    AUTO(query_close) struct query query;
    struct error error;
    if (!query_open(&query, findings->profile, &selection, &error))
        return;
    struct page page = {whole->document, whole->json, .options = whole->options};
    json_begin_object(page.json, "at_peak");
    write_functions(&page, &query);
    write_trees(&page, &query, MOST_HEAP_ROWS);
    json_texts(page.json, "pruned", page.notes.warnings.items, page.notes.warnings.count);
    json_end_object(page.json);
    listing_free(&page.notes);
}

static void write_memory(struct page *page, const struct findings *findings) {
    const struct memory *memory = &findings->memory;
    if (!memory->known && (!memory->why_unknown || isnan(findings->overview.peak_memory)))
        return;
    json_begin_object(page->json, "memory");
    write_page_memory(page->json, findings);
    if (memory->known && memory->peak > 0)
        write_heap_peak(page, findings);
    json_end_object(page->json);
}

static void write_slice(void *context, const struct query *query) {
    const struct page *whole = context;
    struct page page = {whole->document, whole->json, .options = whole->options};
    json_number(page.json, "rank_count", (double)query->ranks.count);
    write_functions(&page, query);
    if (query->table->shape != SHAPE_FLAT) {
        AUTO(call_graph_free) struct call_graph graph;
        call_graph_build(&graph, query, &page.notes);
        write_calls(&page, &graph);
    }
    write_trees(&page, query, MOST_TREE_ROWS);
    json_texts(page.json, "pruned", page.notes.warnings.items, page.notes.warnings.count);
    listing_free(&page.notes);
}

struct pictures {
    const struct query *query; // or NULL
    const struct page_options *options;
};

static void write_pictures(const void *context, struct json *json, struct listing *notes) {
    const struct pictures *pictures = context;
    if (!pictures->query || pictures->query->table->shape == SHAPE_FLAT)
        return;
    struct page page = {.json = json, .options = pictures->options, .notes = *notes};
    write_trees(&page, pictures->query, MOST_TREE_ROWS);
    AUTO(pruned_graph_free) struct pruned_graph graph;
    pruned_graph_build(&graph, pictures->query, USUAL_PRUNING);
    struct error error;
    AUTO_FREE char *svg = call_graph_svg(&graph, &error);
    json_text(json, "graph", svg);
    json_text(json, "why_no_graph", svg ? NULL : error.message);
    write_calls(&page, &graph.calls);
    *notes = page.notes;
}

// The page's own writers ask the questions, so that the two cannot drift apart.
void profile_page_passes(const struct profile *profile) {
    const struct selection everything = {.folding = FOLD_INTERNALS};
    AUTO(query_close) struct query query = {0};
    struct error error;
    if (profile->ranks.count < MANY_RANKS || !query_open(&query, profile, &everything, &error) ||
        query.table->shape != SHAPE_TREE)
        return;
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (!nowhere)
        abort();
    struct document document = document_begin(nowhere, "");
    struct page page = {&document, &document.json,
                        .options = &(struct page_options){.threshold = NAN}};
    write_trees(&page, &query, MOST_TREE_ROWS);
    AUTO(pruned_graph_free) struct pruned_graph graph;
    pruned_graph_build(&graph, &query, USUAL_PRUNING);
    write_timers(&page, profile, everything);
    write_heat_map(&page, profile, &everything);
    dictionary_free(&document.names);
    listing_free(&page.notes);
    fclose(nowhere);
}

bool write_profile_page(FILE *stream, const struct profile *profile,
                        const struct selection *selection, const struct page_options *options,
                        struct error *error) {
    AUTO(query_close) struct query query;
    bool has_costs = query_open(&query, profile, selection, error);
    struct pictures pictures = {has_costs ? &query : NULL, options};
    struct page_aside aside = {.write = write_pictures, .context = &pictures};
    page_aside_start(&aside, has_costs && query.table->nodes.count > MANY_NODES);
    struct findings findings;
    if (!findings_of(profile, selection, &findings, error)) {
        page_aside_cancel(&aside);
        return false;
    }
    struct document document =
        document_begin(stream, profile_fact(profile, FACT_COMMAND) ?: options->title);
    struct page page = {.document = &document, .json = &document.json, .options = options};
    page.choices = (struct page_choices){
        .command = options->command, .write_slice = write_slice, .context = &page};
    json_begin_object(page.json, "run");
    json_run(page.json, &findings);
    json_end_object(page.json);
    json_details(page.json, "details", &findings);
    write_page_findings(page.json, &findings);
    choose_rows(&findings.hottest, &(struct row_choice){.limit = HOT_SPOTS}, error);
    write_page_rows(&document, "hottest", &findings.hottest, TABLE_TOP);
    bool of_timers = findings.timers.rows.count > 0;
    json_bool(page.json, "outline_of_timers", of_timers);
    write_page_rows(&document, "outline", of_timers ? &findings.timers : &findings.outline,
                    TABLE_TREE);
    if (has_costs) {
        write_functions(&page, &query);
    } else { // a file of counters alone
        json_listing_header(page.json, &findings.hottest);
        write_page_rows(&document, "functions", &findings.hottest, TABLE_TOP);
    }
    write_timers(&page, profile, *selection);
    write_ranks(&page, &findings, selection);
    write_page_timeline(page.json, profile, selection);
    write_messages(&page, profile, selection);
    write_stacks(&page, profile, selection);
    write_threads(&page, profile, selection);
    write_files(&page, profile, selection);
    write_memory(&page, &findings);
    if (has_costs)
        write_page_choices(page.json, &page.choices, &query);
    VECTOR_FREE(page.choices.ranks);
    page_aside_finish(&aside, page.json, &page.notes);
    if (options->source)
        json_annotation(page.json, "source", options->source);
    json_text(page.json, "why_no_source", options->why_no_source);
    json_texts(page.json, "pruned", page.notes.warnings.items, page.notes.warnings.count);
    document_end(&document, &findings.hottest);
    listing_free(&page.notes);
    findings_free(&findings);
    return true;
}
