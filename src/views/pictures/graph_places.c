// Takes a drawing's places from Graphviz's "plain" format, which is in inches from the bottom left:
//   graph SCALE WIDTH HEIGHT
//   node NAME X Y ...
//   edge TAIL HEAD COUNT X1 Y1 ... ["LABEL" X Y] STYLE COLOUR
#include "base/text.h"
#include "views/pictures/graph_drawing.h"
#include "views/pictures/lettering.h"

#include <math.h>
#include <string.h>

// What a laptop's browser leaves for the graph.
#define SCREEN_WIDTH 1240
#define SCREEN_HEIGHT 600
#define LEGIBLE_SCALE 0.85

static unsigned long read_node_name(char **next) {
    *next += strspn(*next, " n");
    return strtoul(*next, next, 10);
}

static struct point read_point(const struct graph_drawing *drawing, char **next) {
    double x = strtod(*next, next), y = strtod(*next, next);
    return (struct point){x * POINTS_PER_INCH, drawing->height - y * POINTS_PER_INCH};
}

static void read_size(struct graph_drawing *drawing, char *next) {
    next += strcspn(next, " ");
    drawing->width = strtod(next, &next) * POINTS_PER_INCH;
    drawing->height = strtod(next, &next) * POINTS_PER_INCH;
}

static bool read_node(struct graph_drawing *drawing, char *next) {
    unsigned long row = read_node_name(&next);
    if (row >= drawing->graph->listing.rows.count)
        return false;
    drawing->nodes[row].centre = read_point(drawing, &next);
    return true;
}

static struct point point_on(const struct point *piece, double t) {
    double s = 1 - t, weights[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    struct point point = {0};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        point.x += weights[i] * piece[i].x;
        point.y += weights[i] * piece[i].y;
    }
    return point;
}

// Graphviz may put a label on a thick edge, or far from a curved one. This puts it just beside.
static void place_label(struct drawn_edge *edge, struct point wanted) {
    const int steps = 32;
    double half_width = lettering_width(edge->label.text, EDGE_LABEL_SIZE) / 2, least = INFINITY;
    struct point nearest = wanted;
    for (size_t i = 0; i + 3 < edge->curve.count; i += 3)
        for (int step = 0; step <= steps; step++) {
            struct point point = point_on(&edge->curve.items[i], (double)step / steps);
            double distance = hypot(point.x - wanted.x, point.y - wanted.y);
            nearest = distance < least ? point : nearest;
            least = fmin(least, distance);
        }
    double angle = atan2(wanted.y - nearest.y, wanted.x - nearest.x);
    double clearance = fabs(cos(angle)) * half_width + fabs(sin(angle)) * EDGE_LABEL_SIZE / 2 +
                       edge->thickness / 2 + 2;
    edge->label_centre =
        (struct point){nearest.x + clearance * cos(angle), nearest.y + clearance * sin(angle)};
}

static bool read_edge(struct graph_drawing *drawing, char *next) {
    unsigned long caller = read_node_name(&next), callee = read_node_name(&next);
    unsigned long count = strtoul(next, &next, 10);
    bool bridges = strstr(next, " dashed ") != NULL;
    if (count % 3 != 1 || count > strlen(next))
        return false;
    for (size_t i = 0; i < drawing->graph->edges.count; i++) {
        const struct graph_edge *edge = &drawing->graph->edges.items[i];
        if (edge->caller != caller || edge->callee != callee || edge->bridges != bridges)
            continue;
        while (count--)
            VECTOR_PUSH(drawing->edges[i].curve, read_point(drawing, &next));
        if (text_starts_with(next, " \"") && (next = strchr(next + 2, '"'))) {
            next++;
            place_label(&drawing->edges[i], read_point(drawing, &next));
        }
        return true;
    }
    return false;
}

static bool read_places(struct graph_drawing *drawing, char *rest) {
    size_t nodes = 0;
    while (rest) {
        char *line = strsep(&rest, "\n");
        if (text_starts_with(line, "graph "))
            read_size(drawing, line + strlen("graph "));
        else if (text_starts_with(line, "node "))
            nodes += read_node(drawing, line + strlen("node "));
        else if (text_starts_with(line, "edge ") && !read_edge(drawing, line + strlen("edge ")))
            return false;
    }
    return nodes == drawing->graph->listing.rows.count;
}

static enum graphviz_result place(struct graph_drawing *drawing, bool sideways,
                                  struct error *error) {
    drawing->sideways = sideways;
    for (size_t i = 0; i < drawing->graph->edges.count; i++)
        drawing->edges[i].curve.count = 0;
    AUTO(buffer_free) struct buffer places = {0};
    AUTO_FREE char *shapes = graph_drawing_dot(drawing, NULL);
    enum graphviz_result result = graphviz_run(shapes, "plain", &places, error);
    if (result == GRAPHVIZ_DONE && !read_places(drawing, places.data)) {
        error_set(error, "Graphviz's `dot` gave a layout that does not match the graph");
        result = GRAPHVIZ_FAILED;
    }
    return result;
}

static double scale_on_screen(const struct graph_drawing *drawing) {
    return 1 / fmax(drawing->width / SCREEN_WIDTH, drawing->height / SCREEN_HEIGHT);
}

enum graphviz_result graph_drawing_place(struct graph_drawing *drawing, struct error *error) {
    enum graphviz_result result = place(drawing, false, error);
    double upright = scale_on_screen(drawing);
    if (result != GRAPHVIZ_DONE || upright >= LEGIBLE_SCALE)
        return result;
    result = place(drawing, true, error);
    if (result != GRAPHVIZ_DONE || scale_on_screen(drawing) > upright)
        return result;
    return place(drawing, false, error);
}
