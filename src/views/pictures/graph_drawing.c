#include "views/pictures/graph_drawing.h"

#include "base/text.h"
#include "names/names.h"
#include "views/pictures/lettering.h"

#include <math.h>
#include <string.h>

#define SMALLEST_NAME 14.0
#define LARGEST_NAME 26.0
#define NAME_ROOM 15.0 // in ems
#define BOLD_WIDENING 1.08
#define NEGLIGIBLE 0.01 // self cost under this share of a node's total is left to its tooltip

static double fraction_of(double part, double whole) {
    return whole > 0 ? fmin(fmax(part / whole, 0), 1) : 0;
}

static unsigned blend(unsigned from, unsigned to, double fraction) {
    unsigned colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double a = (from >> shift) & 0xff, b = (to >> shift) & 0xff;
        colour |= (unsigned)lround(a + (b - a) * fraction) << shift;
    }
    return colour;
}

// Takes over the text.
static void add_line(struct drawn_node *node, char *text, double size, bool is_name) {
    double width = lettering_width(text, size) * (is_name ? BOLD_WIDENING : 1);
    node->width = fmax(node->width, width + 1.2 * size);
    node->text_height += LINE_SPACING * size;
    VECTOR_PUSH(node->lines, (struct node_line){text, size, is_name, width});
}

// Class and method get a line each, so that both survive and the node stays narrow.
static void add_name(struct drawn_node *node, const struct label *label, double size) {
    AUTO_FREE char *name = text_printable(label->name), *scope = name_scope(name);
    const char *own = label->kind == ROW_FUNCTION ? name_own_part(name) : name;
    if (own != name) {
        double small = 0.9 * size;
        add_line(node, lettering_fit(scope, small, NAME_ROOM * size), small, false);
    }
    add_line(node, lettering_fit(own, size, NAME_ROOM * size), size, true);
}

static char *figures_of(const struct listing *listing, const struct row *row) {
    struct quantity self = in_percent(row->self / listing->total);
    struct quantity total = in_percent(row->total / listing->total);
    if (isnan(row->self) || row->self < NEGLIGIBLE * row->total)
        return format_text("total %s", isnan(row->total) ? "unknown" : total.text);
    if (isnan(row->total) || !strcmp(self.text, total.text))
        return format_text("self %s", self.text);
    return format_text("self %s, total %s", self.text, total.text);
}

static void add_trunk(struct drawn_node *node, const struct pruned_graph *graph) {
    const double size = 12;
    char *first = lettering_fit(graph->trunk.items[0], size, NAME_ROOM * size);
    size_t more = graph->trunk.count - 1;
    char *text = more ? format_text("%s › %zu more ›", first, more) : format_text("%s ›", first);
    add_line(node, text, size, false);
    free(first);

    struct buffer tooltip = {0};
    buffer_printf(&tooltip, "%s\nTrunk:", node->tooltip);
    for (size_t i = 0; i < graph->trunk.count; i++) {
        AUTO_FREE char *name = text_printable(graph->trunk.items[i]);
        buffer_printf(&tooltip, " %s ›", name);
    }
    free(node->tooltip);
    node->tooltip = buffer_take(&tooltip);
}

static void draw_nodes(struct graph_drawing *drawing) {
    const struct listing *listing = &drawing->graph->listing;
    double hottest = 0;
    for (size_t i = 0; i < listing->rows.count; i++)
        hottest = fmax(hottest, listing->rows.items[i].self);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        struct drawn_node *node = &drawing->nodes[i];
        double heat = pow(fraction_of(row->self, hottest), 0.75);
        double size = round(SMALLEST_NAME + (LARGEST_NAME - SMALLEST_NAME) * heat);
        node->fill = blend(0xf6f5f2, 0xffa65c, heat);
        node->border = blend(0x868d96, 0xb8500a, heat);
        node->tooltip = describe_row(listing, row);
        if (i == 0 && drawing->graph->trunk.count)
            add_trunk(node, drawing->graph);
        add_name(node, &row->label, size);
        add_line(node, figures_of(listing, row), 0.85 * size, false);
        node->height = node->text_height + 0.7 * size;
    }
}

static char *explain(const struct pruned_graph *graph) {
    struct buffer text = {0};
    bool bridges = false, unknown = false;
    for (size_t i = 0; i < graph->edges.count; i++) {
        bridges |= graph->edges.items[i].bridges;
        unknown |= isnan(graph->edges.items[i].flow);
    }
    size_t nodes = graph->listing.rows_left_out, edges = graph->edges_left_out;
    buffer_add_text(&text,
                    graph->listing.rows.count
                        ? "Size and colour show self cost; arrows lead from caller to callee."
                        : "There is no cost to show.");
    if (nodes && !edges)
        buffer_printf(&text, " Left out: %s node%s.", in_count((double)nodes).text,
                      plural((double)nodes));
    else if (edges)
        buffer_printf(&text, " Left out: %s node%s, and %s edge%s between those shown.",
                      in_count((double)nodes).text, plural((double)nodes),
                      in_count((double)edges).text, plural((double)edges));
    if (bridges)
        buffer_add_text(&text, " Dashed arrows pass through nodes left out.");
    if (unknown)
        buffer_add_text(&text, " The profile does not give the flow of an arrow without a figure.");
    return buffer_take(&text);
}

void graph_drawing_start(struct graph_drawing *drawing, const struct pruned_graph *graph) {
    *drawing =
        (struct graph_drawing){.graph = graph,
                               .nodes = allocate(graph->listing.rows.count, sizeof *drawing->nodes),
                               .edges = allocate(graph->edges.count, sizeof *drawing->edges),
                               .explanation = explain(graph)};
    draw_nodes(drawing);
    for (size_t i = 0; i < graph->edges.count; i++) {
        const struct graph_edge *edge = &graph->edges.items[i];
        struct drawn_edge *drawn = &drawing->edges[i];
        drawn->thickness = 1 + 6 * pow(fraction_of(edge->weight, graph->listing.total), 0.7);
        drawn->arrow_length = 7 + drawn->thickness;
        if (!isnan(edge->flow))
            drawn->label = in_percent(edge->flow / graph->listing.total);
    }
}

void graph_drawing_free(struct graph_drawing *drawing) {
    for (size_t i = 0; i < drawing->graph->listing.rows.count; i++) {
        struct drawn_node *node = &drawing->nodes[i];
        for (size_t line = 0; line < node->lines.count; line++)
            free(node->lines.items[line].text);
        VECTOR_FREE(node->lines);
        free(node->tooltip);
    }
    for (size_t i = 0; i < drawing->graph->edges.count; i++)
        VECTOR_FREE(drawing->edges[i].curve);
    free(drawing->nodes);
    free(drawing->edges);
    free(drawing->explanation);
}
