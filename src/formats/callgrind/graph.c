#include "formats/callgrind/graph.h"

struct graph_function {
    struct id_map places;          // nodes, by file and line
    struct id_map calls;           // nodes, by place and callee
    uint32_t bare_frame;           // without file and line, or NO_ID
    uint32_t first_node, end_node; // those of its first stretch of the file; 0 until known
    bool came_again;
};

struct first_cell {
    uint32_t series; // NO_ID while the node has no cell
    uint32_t cell;
};

// Valid until the next call.
static struct graph_function *function_at(struct callgrind_graph *graph, uint32_t function) {
    while (graph->functions.count <= function)
        VECTOR_PUSH(graph->functions, (struct graph_function){.bare_frame = NO_ID});
    return &graph->functions.items[function];
}

static void free_maps(struct graph_function *function) {
    id_map_free(&function->places);
    id_map_free(&function->calls);
}

static void restore_maps(const struct callgrind_graph *graph, struct graph_function *function) {
    for (uint32_t id = function->first_node; id < function->end_node; id++) {
        struct node node = graph->table->nodes.items[id];
        struct frame frame = graph->profile->frames.items[node.frame];
        if (node.parent == ROOT_NODE)
            id_map_intern(&function->places, id_pair(frame.file, frame.line), id);
        else
            id_map_intern(&function->calls, id_pair(node.parent, frame.function), id);
    }
}

// Valid until the next call. Most functions come once, so only those that come again keep their
// maps, and the others use the same memory in turn.
static struct graph_function *with_maps(struct callgrind_graph *graph, uint32_t id) {
    struct graph_function *function = function_at(graph, id);
    if (function->first_node && id == graph->current)
        return function;
    struct graph_function *last = &graph->functions.items[graph->current];
    if (last->first_node && !last->came_again) {
        last->end_node = (uint32_t)graph->table->nodes.count;
        free_maps(last);
    }
    graph->current = id;
    if (!function->first_node) {
        function->first_node = (uint32_t)graph->table->nodes.count;
    } else if (!function->came_again) {
        function->came_again = true;
        restore_maps(graph, function);
    }
    return function;
}

static uint32_t new_frame(struct profile *profile, struct frame frame) {
    VECTOR_PUSH(profile->frames, frame);
    return (uint32_t)profile->frames.count - 1;
}

// It stands for the function when called, and for a place in it that is unknown.
static uint32_t bare_frame(struct callgrind_graph *graph, uint32_t function) {
    uint32_t *frame = &function_at(graph, function)->bare_frame;
    if (*frame == NO_ID)
        *frame = new_frame(graph->profile, (struct frame){.function = function});
    return *frame;
}

uint32_t callgrind_place(struct callgrind_graph *graph, uint32_t function, text_id file,
                         uint32_t line) {
    uint32_t next = (uint32_t)graph->table->nodes.count;
    uint32_t node = id_map_intern(&with_maps(graph, function)->places, id_pair(file, line), next);
    if (node != next)
        return node;
    struct frame place = {.function = function, .file = file, .line = line};
    uint32_t frame = file || line ? new_frame(graph->profile, place) : bare_frame(graph, function);
    VECTOR_PUSH(graph->table->nodes, (struct node){ROOT_NODE, frame});
    return node;
}

uint32_t callgrind_call(struct callgrind_graph *graph, uint32_t caller, uint32_t place,
                        uint32_t callee) {
    uint32_t next = (uint32_t)graph->table->nodes.count;
    uint32_t node = id_map_intern(&with_maps(graph, caller)->calls, id_pair(place, callee), next);
    if (node == next)
        VECTOR_PUSH(graph->table->nodes, (struct node){place, bare_frame(graph, callee)});
    return node;
}

double *callgrind_cell(struct callgrind_graph *graph, uint32_t series, uint32_t node) {
    while (graph->first_cells.count <= node)
        VECTOR_PUSH(graph->first_cells, (struct first_cell){.series = NO_ID});
    struct first_cell *first = &graph->first_cells.items[node];
    struct table *table = graph->table;
    if (first->series == NO_ID) {
        *first = (struct first_cell){series, (uint32_t)table->series.items[series].nodes.count};
        return table_add_cell(table, series, node);
    }
    return first->series == series
               ? table->series.items[series].values.items + first->cell * table->columns.count
               : table_cell(table, series, node);
}

void callgrind_graph_free(struct callgrind_graph *graph) {
    for (size_t i = 0; i < graph->functions.count; i++)
        free_maps(&graph->functions.items[i]);
    VECTOR_FREE(graph->functions);
    VECTOR_FREE(graph->first_cells);
}
