#include "analysis/listings/calls.h"

#include "analysis/engine/abilities.h"
#include "analysis/engine/arrange.h"

#include <math.h>
#include <string.h>

static void plan_calls(struct call_graph *graph, const struct query *query,
                       const struct plan *by_group) {
    struct plan *plan = &graph->by_call;
    AUTO(id_map_free) struct id_map call_of = {0};
    plan_start(plan, query);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct call call = {.caller = by_group->self_row[query->table->nodes.items[i].parent],
                            .callee = graph->groups.of_node[i]};
        if (call.callee == NO_ID || call.caller == by_group->outside_row)
            continue;
        call.row =
            id_map_intern(&call_of, id_pair(call.caller, call.callee), (uint32_t)call_of.count);
        if (call.row == graph->calls.count)
            VECTOR_PUSH(graph->calls, call);
        plan->total_row[i] = plan->calls_row[i] = call.row;
        if (by_group->within_cycle)
            graph->calls.items[call.row].within_cycle = by_group->within_cycle[i];
    }
    plan->row_count = graph->calls.count;
    plan_count_once(plan, query);
}

static void measure_calls(struct call_graph *graph, const struct query *query) {
    AUTO_FREE struct flow *flows = measure_flows(query, &graph->by_call);
    size_t kept = 0;
    for (size_t i = 0; i < graph->calls.count; i++) {
        struct call call = graph->calls.items[i];
        call.flow = flows[i];
        if (call.within_cycle)
            call.flow.total = NAN;
        if (!call.flow.empty)
            graph->calls.items[kept++] = call;
    }
    graph->calls.count = kept;
}

void call_graph_build(struct call_graph *graph, const struct query *query,
                      struct listing *listing) {
    AUTO(plan_free) struct plan plan;
    *graph = (struct call_graph){0};
    groups_assign(&graph->groups, query, false, listing);
    plan_by_steps(&plan, query, graph->groups.of_node, graph->groups.labels.count);
    plan_count_once(&plan, query);
    graph->functions = measure_rows(query, &plan, listing);
    for (size_t i = 0; i < graph->groups.labels.count; i++)
        graph->functions[i].label = graph->groups.labels.items[i];
    plan_calls(graph, query, &plan);
    measure_calls(graph, query);
}

void call_graph_free(struct call_graph *graph) {
    groups_free(&graph->groups);
    free(graph->functions);
    VECTOR_FREE(graph->calls);
    plan_free(&graph->by_call);
}

static int callers_first(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    int order = (int)a->relation - (int)b->relation;
    order = order ? order : compare_falling(a->total, b->total);
    return order ? order : strcmp(a->label.name, b->label.name);
}

static struct row neighbour(const struct call_graph *graph, const struct call *call,
                            const struct row *flows, enum relation relation) {
    struct row row = flows[call->row];
    row.self = row.self_samples = NAN;
    if (call->within_cycle)
        row.total = row.min = row.max = NAN;
    row.label = graph->functions[relation == RELATION_CALLER ? call->caller : call->callee].label;
    row.relation = relation;
    return row;
}

static void list_matches(const struct call_graph *graph, const struct query *query,
                         const struct pattern *pattern, struct listing *listing) {
    AUTO_FREE struct row *flows = measure_rows(query, &graph->by_call, listing);
    struct loose_rows loose = {0};
    AUTO_FREE uint32_t *row_of = allocate(graph->groups.labels.count, sizeof *row_of);
    for (size_t i = 0; i < graph->groups.labels.count; i++) {
        const struct row *row = &graph->functions[i];
        bool matches = !row_is_empty(row) && pattern_matches(pattern, row->label.name);
        row_of[i] = matches ? loose_rows_add(&loose, NO_ID, *row) : NO_ID;
    }
    for (size_t i = 0; i < graph->calls.count; i++) {
        const struct call *call = &graph->calls.items[i];
        if (row_of[call->callee] != NO_ID)
            loose_rows_add(&loose, row_of[call->callee],
                           neighbour(graph, call, flows, RELATION_CALLER));
        if (row_of[call->caller] != NO_ID)
            loose_rows_add(&loose, row_of[call->caller],
                           neighbour(graph, call, flows, RELATION_CALLEE));
    }
    arrange_rows(listing, &loose, callers_first, NULL);
}

bool list_callers(const struct query *query, const struct pattern *pattern, struct listing *listing,
                  struct error *error) {
    if (query->selection->grouping == BY_THREAD)
        return fail(error, "threads do not call each other. Try `nestprof top --by thread`, or "
                           "choose threads with --thread");
    if (groups_runners(query->selection->grouping))
        return fail(error, "processes and ranks do not call each other. Try `nestprof top --by %s`",
                    grouping_names[query->selection->grouping]);
    if (query->selection->grouping == BY_ACTIVITY)
        return fail(error, "activities do not call each other. `nestprof waits` shows who waits");
    if (!need_calls(query, error))
        return false;
    AUTO(call_graph_free) struct call_graph graph;
    listing_start(listing, query);
    call_graph_build(&graph, query, listing);
    list_matches(&graph, query, pattern, listing);
    if (listing->rows.count)
        return true;
    listing_free(listing);
    return fail(error, "nothing in this profile matches '%s'. `nestprof top -n 0` lists every name",
                pattern_text(pattern));
}
