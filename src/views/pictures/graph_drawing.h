// How each node and edge of a pruned graph looks, and where it goes. Lengths are in points.
#ifndef NESTPROF_VIEWS_PICTURES_GRAPH_DRAWING_H
#define NESTPROF_VIEWS_PICTURES_GRAPH_DRAWING_H

#include "analysis/listings/pruned_graph.h"
#include "base/quantity.h"
#include "views/pictures/graphviz.h"

#define LINE_SPACING 1.2
#define EDGE_LABEL_SIZE 13
#define POINTS_PER_INCH 72.0

struct point {
    double x, y;
};

struct node_line {
    char *text; // printable
    double size;
    bool is_name;
    double width; // that its node has room for
};

struct drawn_node {
    VECTOR(struct node_line) lines;
    char *tooltip;         // printable lines
    unsigned fill, border; // 0xRRGGBB
    double width, height, text_height;
    struct point centre;
};

struct drawn_edge {
    struct quantity label; // empty where the flow is unknown
    double thickness, arrow_length;
    VECTOR(struct point) curve; // cubic Bézier pieces, up to the foot of the arrow
    struct point label_centre;
};

struct graph_drawing {
    const struct pruned_graph *graph; // borrowed
    struct drawn_node *nodes;         // by row
    struct drawn_edge *edges;
    char *explanation;
    double width, height;
    bool sideways; // callers are to the left, not above
};

// Decides everything but places.
void graph_drawing_start(struct graph_drawing *drawing, const struct pruned_graph *graph);
// Has Graphviz find the places, in the direction that fills a screen best. The origin is top left.
enum graphviz_result graph_drawing_place(struct graph_drawing *drawing, struct error *error);
void graph_drawing_free(struct graph_drawing *drawing);

// The drawing in Graphviz's language, which the caller frees. Without a title it has shapes alone.
char *graph_drawing_dot(const struct graph_drawing *drawing, const char *title);

#endif
