#include "analysis/listings/pruned_graph.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/measure.h"
#include "analysis/engine/mpi_entries.h"
#include "analysis/listings/own_source.h"

#include <math.h>

#define TRUNK_SHARE 0.98
#define SIDE_EDGE_FACTOR 2 // times the threshold, for any edge but a node's main one
#define SELF_WORTH 2 // how much more a function's own cost counts than cost that divides in it
#define NAMELESS_WORTH 0.02 // enough to order them

struct candidate {
    double size;                    // its total, or as much of that as is known
    const struct call *main_callee; // its costliest call of another function
    bool called, in_trunk, is_own;
    uint32_t row; // or NO_ID while it is left out
};

struct pruner {
    struct pruned_graph *result;
    const struct query *query;
    const struct call_graph *calls;
    struct candidate *functions; // by group
    size_t count;
    double smallest;
};

static void size_up(struct pruner *pruner) {
    struct candidate *functions = pruner->functions;
    for (size_t i = 0; i < pruner->count; i++) {
        const struct row *row = &pruner->calls->functions[i];
        functions[i].size = fmax(isnan(row->total) ? row->self : row->total, 0);
        functions[i].row = NO_ID;
        functions[i].is_own = is_own_function(&row->label);
    }
    for (size_t i = 0; i < pruner->calls->calls.count; i++) {
        const struct call *call = &pruner->calls->calls.items[i];
        struct candidate *caller = &functions[call->caller];
        if (call->caller == call->callee) {
            pruner->calls->functions[call->caller].recursive = true;
            continue;
        }
        functions[call->callee].called = true;
        if (!(call->flow.total > 0))
            continue;
        if (isnan(pruner->calls->functions[call->caller].total))
            caller->size += call->flow.total;
        if (!caller->main_callee || call->flow.total > caller->main_callee->flow.total)
            caller->main_callee = call;
    }
}

static void keep(struct pruner *pruner, uint32_t group) {
    struct listing *listing = &pruner->result->listing;
    pruner->functions[group].row = (uint32_t)listing->rows.count;
    VECTOR_PUSH(listing->rows, pruner->calls->functions[group]);
}

// Keeps the costliest entry point, or the end of the trunk that starts there.
static void fold_trunk(struct pruner *pruner) {
    struct candidate *functions = pruner->functions;
    double whole = pruner->result->listing.total;
    uint32_t at = NO_ID;
    for (uint32_t i = 0; i < pruner->count; i++)
        if (!functions[i].called && functions[i].size > (at == NO_ID ? 0 : functions[at].size))
            at = i;
    if (at == NO_ID)
        return;
    for (const struct call *call; (call = functions[at].main_callee); at = call->callee) {
        const struct row *row = &pruner->calls->functions[at];
        double aside = functions[at].size - call->flow.total;
        if (call->flow.total < TRUNK_SHARE * whole || functions[call->callee].in_trunk ||
            aside >= pruner->smallest)
            break;
        functions[at].in_trunk = true;
        VECTOR_PUSH(pruner->result->trunk, row->label.name);
    }
    keep(pruner, at);
}

static const struct label *label_of(const struct pruner *pruner, uint32_t group) {
    return &pruner->calls->groups.labels.items[group];
}

// A function that only passes its cost on to one callee tells nothing that an edge would not. But
// an MPI call is the last name on its path that the user knows, and so is a function of the user's
// that hands its cost to a library.
static double interest_of(const struct pruner *pruner, uint32_t group) {
    const struct candidate *function = &pruner->functions[group];
    const struct call *call = function->main_callee;
    bool last_known = label_of(pruner, group)->kind == ROW_MPI ||
                      (call && function->is_own && !pruner->functions[call->callee].is_own);
    double passed_on = call && !last_known ? call->flow.total : 0;
    return SELF_WORTH * fmax(pruner->calls->functions[group].self, 0) + function->size - passed_on;
}

// An address tells little, and nothing where cost only divides in it.
static double priority_of(const struct pruner *pruner, uint32_t group) {
    const struct profile *profile = pruner->query->profile;
    uint32_t function = label_of(pruner, group)->function;
    double interest = interest_of(pruner, group);
    if (function == NO_ID || profile->functions.items[function].kind != KIND_NAMELESS)
        return interest;
    return fmax(pruner->calls->functions[group].self, 0) + NAMELESS_WORTH * interest;
}

static void choose_nodes(struct pruner *pruner, size_t most) {
    struct listing *listing = &pruner->result->listing;
    while (listing->rows.count < most) {
        uint32_t best = NO_ID;
        for (uint32_t i = 0; i < pruner->count; i++) {
            const struct candidate *function = &pruner->functions[i];
            if (function->row == NO_ID && !function->in_trunk && function->size > 0 &&
                fmin(function->size, interest_of(pruner, i)) >= pruner->smallest &&
                (best == NO_ID || priority_of(pruner, i) > priority_of(pruner, best)))
                best = i;
        }
        if (best == NO_ID)
            break;
        keep(pruner, best);
    }
    for (size_t i = 0; i < pruner->count; i++)
        listing->rows_left_out += pruner->functions[i].row == NO_ID &&
                                  !pruner->functions[i].in_trunk &&
                                  !row_is_empty(&pruner->calls->functions[i]);
}

static double weight_of(const struct pruner *pruner, const struct call *call) {
    if (!isnan(call->flow.total))
        return fmax(call->flow.total, 0);
    return fmin(pruner->functions[call->caller].size, pruner->functions[call->callee].size);
}

static void add_direct_edges(struct pruner *pruner) {
    for (size_t i = 0; i < pruner->calls->calls.count; i++) {
        const struct call *call = &pruner->calls->calls.items[i];
        struct graph_edge edge = {.caller = pruner->functions[call->caller].row,
                                  .callee = pruner->functions[call->callee].row,
                                  .flow = call->flow.total,
                                  .weight = weight_of(pruner, call)};
        if (edge.caller != NO_ID && edge.callee != NO_ID && edge.caller != edge.callee)
            VECTOR_PUSH(pruner->result->edges, edge);
    }
}

// Whole paths tell exactly how much goes from one kept function to the next.
static void bridge_paths(struct pruner *pruner) {
    const struct table *table = pruner->query->table;
    struct pruned_graph *result = pruner->result;
    // Leaving each node.
    AUTO_FREE struct graph_edge *open = allocate(table->nodes.count, sizeof *open);
    AUTO(id_map_free) struct id_map bridge_of = {0};
    AUTO(plan_free) struct plan plan;
    size_t first = result->edges.count;
    plan_start(&plan, pruner->query);
    open[ROOT_NODE].caller = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        uint32_t group = pruner->calls->groups.of_node[i];
        struct graph_edge edge = open[i] = open[table->nodes.items[i].parent];
        if (group == NO_ID)
            continue;
        edge.callee = pruner->functions[group].row;
        if (edge.callee == NO_ID) {
            open[i].bridges = true;
            continue;
        }
        open[i] = (struct graph_edge){.caller = edge.callee};
        if (!edge.bridges || edge.caller == NO_ID || edge.caller == edge.callee)
            continue;
        plan.total_row[i] =
            id_map_intern(&bridge_of, id_pair(edge.caller, edge.callee), (uint32_t)bridge_of.count);
        if (first + plan.total_row[i] == result->edges.count)
            VECTOR_PUSH(result->edges, edge);
    }
    plan.row_count = bridge_of.count;
    plan_count_once(&plan, pruner->query);
    AUTO_FREE struct row *flows = measure_values(pruner->query, &plan, &result->listing.total);
    for (size_t i = 0; i < plan.row_count; i++) {
        result->edges.items[first + i].flow = flows[i].total;
        result->edges.items[first + i].weight = fmax(flows[i].total, 0);
    }
}

// A graph without paths tells only that a way exists. Its narrowest call bounds the flow.
static void bridge_calls_from(struct pruner *pruner, uint32_t source) {
    const struct candidate *functions = pruner->functions;
    AUTO_FREE double *widest = allocate(pruner->count, sizeof *widest);
    for (bool widened = true; widened;) {
        widened = false;
        for (size_t i = 0; i < pruner->calls->calls.count; i++) {
            const struct call *call = &pruner->calls->calls.items[i];
            bool starts = call->caller == source && functions[call->callee].row == NO_ID;
            if (!starts && functions[call->caller].row != NO_ID)
                continue;
            double width = fmin(weight_of(pruner, call), starts ? INFINITY : widest[call->caller]);
            if (width > widest[call->callee]) {
                widest[call->callee] = width;
                widened = true;
            }
        }
    }
    for (uint32_t i = 0; i < pruner->count; i++)
        if (i != source && functions[i].row != NO_ID && widest[i] > 0)
            VECTOR_PUSH(
                pruner->result->edges,
                (struct graph_edge){functions[source].row, functions[i].row, true, NAN, widest[i]});
}

static int by_falling_weight(const void *left, const void *right) {
    const struct graph_edge *a = left, *b = right;
    int order = compare_falling(a->weight, b->weight);
    order = order ? order : a->bridges - b->bridges;
    order = order ? order : (int)a->caller - (int)b->caller;
    return order ? order : (int)a->callee - (int)b->callee;
}

// Each node keeps its main caller. The number of further edges decides how long a layout takes.
static void choose_edges(struct pruned_graph *graph, double smallest) {
    if (!graph->edges.count)
        return;
    qsort(graph->edges.items, graph->edges.count, sizeof *graph->edges.items, by_falling_weight);
    AUTO_FREE bool *reached = allocate(graph->listing.rows.count, sizeof *reached);
    size_t kept = 0, spare = graph->listing.rows.count;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct graph_edge edge = graph->edges.items[i];
        if (!(edge.weight > 0))
            break;
        if (reached[edge.callee] && (!spare || edge.weight < smallest)) {
            graph->edges_left_out++;
            continue;
        }
        spare -= reached[edge.callee];
        reached[edge.callee] = true;
        graph->edges.items[kept++] = edge;
    }
    graph->edges.count = kept;
}

void pruned_graph_build(struct pruned_graph *graph, const struct query *query,
                        struct pruning pruning) {
    struct pruner pruner = {.result = graph, .query = query, .calls = &graph->calls};
    *graph = (struct pruned_graph){0};
    listing_start(&graph->listing, query);
    call_graph_build(&graph->calls, query, &graph->listing);
    groups_mark_mpi(&graph->calls.groups, query);
    pruner.count = graph->calls.groups.labels.count;
    pruner.functions = allocate(pruner.count, sizeof *pruner.functions);
    pruner.smallest = pruning.threshold * fabs(graph->listing.total);
    size_up(&pruner);
    fold_trunk(&pruner);
    choose_nodes(&pruner, pruning.most_nodes);
    add_direct_edges(&pruner);
    if (query->table->shape == SHAPE_TREE)
        bridge_paths(&pruner);
    else
        for (uint32_t i = 0; i < pruner.count; i++)
            if (pruner.functions[i].row != NO_ID)
                bridge_calls_from(&pruner, i);
    choose_edges(graph, SIDE_EDGE_FACTOR * pruner.smallest);
    free(pruner.functions);
}

void pruned_graph_free(struct pruned_graph *graph) {
    listing_free(&graph->listing);
    call_graph_free(&graph->calls);
    VECTOR_FREE(graph->edges);
    VECTOR_FREE(graph->trunk);
}
