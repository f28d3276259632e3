#include "analysis/engine/abilities.h"
#include "base/text.h"
#include "cli/commands/view_request.h"
#include "views/pictures/call_graph.h"

#include <string.h>
#include <strings.h>

#define MOST_NODES 200 // keeps the layout quick

static const char *format_of(const char *path) {
    static const char *const formats[] = {"svg", "dot", "gv", "pdf", "png"};
    const char *extension = strrchr(text_base_name(path), '.');
    if (!extension)
        return "svg";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcasecmp(extension + 1, formats[i]))
            return formats[i];
    die("%s: a graph's name ends in .svg, .dot, .pdf or .png", path);
}

static void save(const char *path, const char *bytes, size_t size) {
    struct output_file file = open_output(path);
    fwrite(bytes, 1, size, file.stream);
    commit_output(&file);
}

static void save_instead(const char *path, const char *format, const char *dot) {
    bool is_stream = !strcmp(path, "-") || text_starts_with(path, "/dev/");
    AUTO_FREE char *other = format_text("%s%s", path, is_stream ? "" : ".dot");
    save(other, dot, strlen(dot));
    say("Graphviz is not installed, so the graph is in %s, as DOT. Install the package `graphviz` "
        "(apt, dnf, conda or spack), or draw that file elsewhere with `dot -T%s`",
        other, format);
}

static void save_graph(struct graph_drawing *drawing, const char *path, const char *format,
                       const char *title) {
    AUTO_FREE char *dot = graph_drawing_dot(drawing, title);
    AUTO(buffer_free) struct buffer picture = {0};
    struct error error;
    enum graphviz_result result = GRAPHVIZ_DONE;
    if (!strcmp(format, "dot") || !strcmp(format, "gv")) {
        buffer_add_text(&picture, dot);
    } else if (strcmp(format, "svg") != 0) {
        result = graphviz_run(dot, format, &picture, &error);
    } else if ((result = graph_drawing_place(drawing, &error)) == GRAPHVIZ_DONE) {
        AUTO_FREE char *document = call_graph_document(drawing, title);
        buffer_add_text(&picture, document);
    }
    if (result == GRAPHVIZ_FAILED)
        die("%s: %s", path, error.message);
    if (result == GRAPHVIZ_MISSING)
        save_instead(path, format, dot);
    else
        save(path, buffer_text(&picture), picture.size);
}

static int run_graph(const struct arguments *arguments) {
    const char *path = needed_output(arguments, "svg"), *title = option_value(arguments, "title");
    const char *format = format_of(path);
    struct pruning pruning = USUAL_PRUNING;
    pruning.threshold = option_percent(arguments, "threshold", pruning.threshold);
    pruning.most_nodes =
        (size_t)option_integer(arguments, "nodes", 1, MOST_NODES, (long)pruning.most_nodes);
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    AUTO(query_close) struct query query = view_request_query(&request);
    struct error error;
    if (!need_calls(&query, &error))
        die("%s: %s", request.source, error.message);

    AUTO(pruned_graph_free) struct pruned_graph graph;
    AUTO(graph_drawing_free) struct graph_drawing drawing;
    pruned_graph_build(&graph, &query, pruning);
    graph_drawing_start(&drawing, &graph);
    save_graph(&drawing, path, format,
               title ? title : text_base_name(arguments->operands.items[0]));
    view_request_warn(&request, &graph.listing);
    return 0;
}

static const struct option_group graph_options = {
    "Options", (const struct option[]){
                   {"output", 'o', "FILE", "what to write: .svg, .dot, .pdf or .png"},
                   {"nodes", 0, "N", "at most N functions; 24 by default"},
                   {"title", 0, "TEXT", "the heading; by default the profile's name"},
                   {0},
               }};

const struct command command_graph = {
    .name = "graph",
    .usage = "[options] PROFILE... -o FILE",
    .summary = "Draw the call graph, through Graphviz",
    .description = "It shows the functions where the cost is and where it divides, down to 0.5% or "
                   "--threshold. Dashed arrows pass through functions that were left out. In a "
                   "browser, drag the SVG to pan and scroll to zoom.",
    .example = "nestprof graph solver.nprof -o calls.svg\n"
               "nestprof graph solver.nprof --under time_step --nodes 60 -o calls.pdf",
    .groups = {&graph_options, &data_options},
    .least_operands = 1,
    .run = run_graph,
};
