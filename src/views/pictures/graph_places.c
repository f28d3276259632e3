// Takes a drawing's places from Graphviz's "plain" format, which is in inches from the bottom left:
//   graph SCALE WIDTH HEIGHT
//   node NAME X Y ...
//   edge TAIL HEAD COUNT X1 Y1 ... ["LABEL" X Y] STYLE COLOUR
#include "base/text.h"
#include "views/pictures/graph_drawing.h"

#include <string.h>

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
            drawing->edges[i].label_centre = read_point(drawing, &next);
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

enum graphviz_result graph_drawing_place(struct graph_drawing *drawing, struct error *error) {
    struct buffer places = {0};
    char *shapes = graph_drawing_dot(drawing, NULL);
    enum graphviz_result result = graphviz_run(shapes, "plain", &places, error);
    if (result == GRAPHVIZ_DONE && !read_places(drawing, places.data)) {
        error_set(error, "Graphviz's `dot` gave a layout that does not match the graph");
        result = GRAPHVIZ_FAILED;
    }
    free(shapes);
    buffer_free(&places);
    return result;
}
