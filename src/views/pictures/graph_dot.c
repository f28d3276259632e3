// Writes a drawing in Graphviz's language.
#include "base/text.h"
#include "views/pictures/graph_drawing.h"
#include "views/pictures/lettering.h"
#include "views/pictures/svg.h"

#include <math.h>

#define GRAPHVIZ_ARROW 10.0 // points, at arrowsize 1
#define CAPTION_ROOM 2400

// Inside an HTML-like label, where Graphviz also gives backslashes a meaning.
static void add_text(struct buffer *dot, const char *printable, double size, bool bold) {
    static const char *const escapes[128] = {['<'] = "&lt;",   ['>'] = "&gt;",  ['&'] = "&amp;",
                                             ['"'] = "&quot;", ['\\'] = "\\\\", [']'] = "&#93;"};
    buffer_printf(dot, "<font point-size=\"%.0f\">%s", size, bold ? "<b>" : "");
    for (const char *next = *printable ? printable : " "; *next; next++) {
        unsigned char byte = (unsigned char)*next;
        if (byte < COUNT_OF(escapes) && escapes[byte])
            buffer_add_text(dot, escapes[byte]);
        else
            buffer_add_char(dot, *next);
    }
    buffer_printf(dot, "%s</font><br/>", bold ? "</b>" : "");
}

static void add_caption_line(struct buffer *dot, const char *text, double size, bool bold) {
    AUTO_FREE char *fitted = lettering_fit(text, size, CAPTION_ROOM);
    add_text(dot, fitted, size, bold);
}

static void add_caption(struct buffer *dot, const struct graph_drawing *drawing,
                        const char *title) {
    const struct listing *listing = &drawing->graph->listing;
    AUTO_FREE char *facts = describe_listing(listing);
    buffer_add_text(dot, "  labelloc=t\n  label=<");
    add_caption_line(dot, title, 20, true);
    add_caption_line(dot, facts, 14, false);
    add_caption_line(dot, drawing->explanation, 12, false);
    for (size_t i = 0; i < listing->warnings.count; i++)
        add_caption_line(dot, listing->warnings.items[i], 12, false);
    add_caption_line(dot, "", 12, false);
    buffer_add_text(dot, ">\n");
}

static void add_node(struct buffer *dot, const struct drawn_node *node, size_t id, bool worded) {
    buffer_printf(
        dot, "  n%zu [width=%.3f height=%.3f fillcolor=\"#%06x\" color=\"#%06x\" label=", id,
        node->width / POINTS_PER_INCH, node->height / POINTS_PER_INCH, node->fill, node->border);
    buffer_add_text(dot, worded ? "<" : "\"");
    for (size_t i = 0; worded && i < node->lines.count; i++) {
        const struct node_line *line = &node->lines.items[i];
        add_text(dot, line->text, line->size, line->is_name);
    }
    buffer_add_text(dot, worded ? ">]\n" : "\"]\n");
}

static void add_edge(struct buffer *dot, const struct graph_drawing *drawing, size_t index) {
    const struct graph_edge *edge = &drawing->graph->edges.items[index];
    const struct drawn_edge *drawn = &drawing->edges[index];
    buffer_printf(dot, "  n%u -> n%u [style=%s penwidth=%.1f arrowsize=%.2f weight=%.0f",
                  edge->caller, edge->callee, edge->bridges ? "dashed" : "solid", drawn->thickness,
                  drawn->arrow_length / GRAPHVIZ_ARROW, pow(drawn->thickness, 2));
    if (*drawn->label.text)
        buffer_printf(dot, " label=\"  %s\"", drawn->label.text);
    buffer_add_text(dot, "]\n");
}

char *graph_drawing_dot(const struct graph_drawing *drawing, const char *title) {
    struct buffer dot = {0};
    buffer_printf(&dot,
                  "digraph calls {\n"
                  "  graph [fontname=Helvetica nodesep=0.2 ranksep=0.3 pad=0.2 nslimit=20]\n"
                  "  node [fontname=Helvetica shape=box style=\"rounded,filled\" margin=0.05]\n"
                  "  edge [fontname=Helvetica fontsize=%d color=\"#8a929b\" fontcolor=\"%s\"]\n",
                  EDGE_LABEL_SIZE, FAINT_INK);
    if (drawing->sideways)
        buffer_add_text(&dot, "  rankdir=LR\n");
    if (title)
        add_caption(&dot, drawing, title);
    for (size_t i = 0; i < drawing->graph->listing.rows.count; i++)
        add_node(&dot, &drawing->nodes[i], i, title != NULL);
    for (size_t i = 0; i < drawing->graph->edges.count; i++)
        add_edge(&dot, drawing, i);
    buffer_add_text(&dot, "}\n");
    return buffer_take(&dot);
}
