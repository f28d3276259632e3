#include "views/pictures/call_graph.h"

#include "base/text.h"
#include "views/layout/embed.h"
#include "views/layout/markup.h"
#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>

EMBED_FILE(pan_zoom_script, "web/pan_zoom.js");
EMBED_FILE(graph_search_script, "web/graph_search.js");
EMBED_FILE(graph_script, "web/svg/graph.js");

// A small graph is centred in this much room, so that no window blows it up.
#define LEAST_WIDTH 1100
#define LEAST_HEIGHT 480

static void print_node(FILE *stream, const struct drawn_node *node, const struct row *row) {
    fputs("<g class=\"node\"", stream);
    if (row->label.function != NO_ID)
        fprintf(stream, " data-function=\"%u\"", row->label.function);
    fprintf(stream, " data-self=\"%s\" data-total=\"%s\">", in_full(row->self).text,
            in_full(row->total).text);
    svg_tooltip(stream, node->tooltip);
    fprintf(stream,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" rx=\"6\" fill=\"#%06x\" "
            "stroke=\"#%06x\"/>",
            node->centre.x - node->width / 2, node->centre.y - node->height / 2, node->width,
            node->height, node->fill, node->border);
    double top = node->centre.y - node->text_height / 2;
    for (size_t i = 0; i < node->lines.count; i++) {
        const struct node_line *line = &node->lines.items[i];
        // The length keeps the text inside its box where a wider font stands in.
        AUTO_FREE char *attributes = format_text(
            "font-size=\"%.1f\" textLength=\"%.1f\" lengthAdjust=\"spacingAndGlyphs\"%s",
            line->size, line->width, line->is_name ? " font-weight=\"bold\"" : "");
        svg_text(stream, node->centre.x, top + 0.95 * line->size, attributes, line->text);
        top += LINE_SPACING * line->size;
    }
    fputs("</g>\n", stream);
}

static void print_arrow(FILE *stream, const struct drawn_edge *edge) {
    const struct point *points = edge->curve.items;
    struct point foot = points[edge->curve.count - 1], before = points[edge->curve.count - 2];
    double angle = atan2(foot.y - before.y, foot.x - before.x);
    double x = cos(angle) * edge->arrow_length, y = sin(angle) * edge->arrow_length;
    fprintf(stream, "<path d=\"M%.1f %.1f", points[0].x, points[0].y);
    for (size_t i = 1; i < edge->curve.count; i++)
        fprintf(stream, "%s%.1f %.1f", i == 1 ? "C" : " ", points[i].x, points[i].y);
    fprintf(stream, "\" fill=\"none\" stroke=\"currentColor\" stroke-width=\"%.1f\"/>",
            edge->thickness);
    fprintf(stream, "<path d=\"M%.1f %.1fL%.1f %.1f %.1f %.1fZ\"/>", foot.x + x, foot.y + y,
            foot.x - y / 2, foot.y + x / 2, foot.x + y / 2, foot.y - x / 2);
}

static void print_edge_tooltip(FILE *stream, const struct listing *listing,
                               const struct graph_edge *edge) {
    AUTO_FREE char *caller = text_printable(listing->rows.items[edge->caller].label.name);
    AUTO_FREE char *callee = text_printable(listing->rows.items[edge->callee].label.name);
    AUTO_FREE char *cost = describe_cost(listing, edge->flow);
    AUTO_FREE char *lines = format_text("%s\n→ %s\n%s%s", caller, callee, cost,
                                        edge->bridges ? ", through nodes left out" : "");
    svg_tooltip(stream, lines);
}

static void print_edge(FILE *stream, const struct graph_drawing *drawing, size_t index) {
    const struct graph_edge *edge = &drawing->graph->edges.items[index];
    const struct drawn_edge *drawn = &drawing->edges[index];
    if (drawn->curve.count < 2)
        return;
    fprintf(stream, "<g class=\"edge%s\" data-caller=\"%u\" data-callee=\"%u\" data-flow=\"%s\">",
            edge->bridges ? " bridge" : "", edge->caller, edge->callee, in_full(edge->flow).text);
    print_edge_tooltip(stream, &drawing->graph->listing, edge);
    fputs("<g opacity=\"0.55\"", stream);
    if (edge->bridges)
        fprintf(stream, " stroke-dasharray=\"%.1f 3\"", 4 + drawn->thickness);
    fputc('>', stream);
    print_arrow(stream, drawn);
    fputs("</g>", stream);
    if (*drawn->label.text) {
        // The length keeps the label off its arrow where a wider font stands in.
        AUTO_FREE char *attributes =
            format_text("opacity=\"0.85\" textLength=\"%.1f\" lengthAdjust=\"spacingAndGlyphs\"",
                        lettering_width(drawn->label.text, EDGE_LABEL_SIZE));
        svg_text(stream, drawn->label_centre.x, drawn->label_centre.y + EDGE_LABEL_SIZE / 3.0,
                 attributes, drawn->label.text);
    }
    fputs("</g>\n", stream);
}

// Centres the graph in a room that starts at `top`.
static void print_graph(FILE *stream, const struct graph_drawing *drawing, double top,
                        struct point room) {
    const struct listing *listing = &drawing->graph->listing;
    fprintf(stream,
            "<g transform=\"translate(%.1f %.1f)\" text-anchor=\"middle\">\n"
            "<g fill=\"currentColor\" font-size=\"%d\">\n",
            (room.x - drawing->width) / 2, top + (room.y - drawing->height) / 2, EDGE_LABEL_SIZE);
    for (size_t i = 0; i < drawing->graph->edges.count; i++)
        print_edge(stream, drawing, i);
    fputs("</g>\n<g fill=\"" INK "\">\n", stream);
    for (size_t i = 0; i < listing->rows.count; i++)
        print_node(stream, &drawing->nodes[i], &listing->rows.items[i]);
    fputs("</g>\n</g>\n", stream);
}

static struct point room_for(const struct graph_drawing *drawing) {
    return (struct point){ceil(fmax(drawing->width + 2 * SVG_MARGIN, LEAST_WIDTH)),
                          ceil(fmax(drawing->height + SVG_MARGIN, LEAST_HEIGHT))};
}

static char *bare_element(const struct graph_drawing *drawing) {
    struct point room = room_for(drawing);
    struct svg_draft svg;
    svg_draft_open(&svg);
    fprintf(svg.stream,
            "<svg xmlns=\"" SVG_NAMESPACE "\" viewBox=\"0 0 %.0f %.0f\" "
            "font-family=\"" PICTURE_FONTS "\">\n<desc>",
            room.x, room.y);
    print_markup_text(svg.stream, drawing->explanation);
    fputs("</desc>\n", svg.stream);
    print_graph(svg.stream, drawing, 0, room);
    fputs("</svg>\n", svg.stream);
    return svg_draft_close(&svg);
}

char *call_graph_svg(const struct pruned_graph *graph, struct error *error) {
    AUTO(graph_drawing_free) struct graph_drawing drawing;
    graph_drawing_start(&drawing, graph);
    bool placed = graph_drawing_place(&drawing, error) == GRAPHVIZ_DONE;
    return placed ? bare_element(&drawing) : NULL;
}

char *call_graph_document(const struct graph_drawing *drawing, const char *title) {
    const struct listing *listing = &drawing->graph->listing;
    struct point room = room_for(drawing);
    struct svg_draft draft;
    svg_draft_open(&draft);
    svg_tooltip(draft.stream, title);
    // Viewers other than browsers ignore the background style.
    fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", draft.stream);
    svg_heading(draft.stream, title, listing, room.x - 2 * SVG_MARGIN - SVG_SEARCH_ROOM);
    print_graph(draft.stream, drawing, SVG_HEADING_HEIGHT, room);
    double bottom = svg_notes(draft.stream, drawing->explanation, listing,
                              SVG_HEADING_HEIGHT + room.y, room.x - 2 * SVG_MARGIN);
    svg_script(draft.stream,
               (const char *[]){pan_zoom_script, graph_search_script, graph_script, NULL});
    AUTO_FREE char *body = svg_draft_close(&draft);
    return format_text(
        SVG_PROLOG "<svg xmlns=\"" SVG_NAMESPACE "\" viewBox=\"0 0 %.0f %.0f\" color=\"" INK "\" "
                   "preserveAspectRatio=\"xMidYMin\" "
                   "font-family=\"" PICTURE_FONTS "\" style=\"background:#fff\">\n%s</svg>\n",
        room.x, bottom + SVG_MARGIN, body);
}
