// The call graph as SVG. Graphviz finds the places; the markup is written here.
#ifndef NESTPROF_VIEWS_PICTURES_CALL_GRAPH_H
#define NESTPROF_VIEWS_PICTURES_CALL_GRAPH_H

#include "views/pictures/graph_drawing.h"

// A graph as a bare <svg> element for a page, which the caller frees. It has no script and
// no background, its edges take the page's text colour, and its <desc> says what was left out.
// Nodes are <g class="node" data-function="ID">. NULL without Graphviz.
char *call_graph_svg(const struct pruned_graph *graph, struct error *error);

// A placed drawing as a file that pans and zooms by itself. The caller frees it.
char *call_graph_document(const struct graph_drawing *drawing, const char *title);

#endif
