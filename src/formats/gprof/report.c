#include "formats/gprof/report.h"

#include "model/meanings.h"

#include <math.h>

#define ROUNDING 0.005 // of a time, or of a percentage in the flat profile
#define MICROSECONDS 1e6

struct gprof_function {
    text_id name;
    double percent, self, children, calls;
    bool has_entry, entry_expected, in_cycle;
    double printed_calls; // seconds, over the lines of its callees
    uint32_t frame;
};

struct gprof_call {
    uint32_t caller, callee;
    double self, children, count; // the times are NAN within a cycle
};

void gprof_add_flat(struct gprof_report *report, const struct gprof_row *row) {
    VECTOR_PUSH(report->flat,
                (struct gprof_function){.name = profile_text(report->profile, row->name),
                                        .percent = row->percent,
                                        .self = row->self,
                                        .calls = row->calls});
}

uint32_t gprof_add_function(struct gprof_report *report, const struct gprof_row *row) {
    uint32_t id = id_map_intern(&report->by_index, row->index, (uint32_t)report->graph.count);
    if (id == report->graph.count)
        VECTOR_PUSH(report->graph,
                    (struct gprof_function){.name = profile_text(report->profile, row->name),
                                            .in_cycle = row->in_cycle});
    struct gprof_function *function = &report->graph.items[id];
    if (row->is_primary) {
        function->has_entry = true;
        function->self = row->self;
        function->children = row->children;
    }
    // A caller with no time and no calls of its own has no entry, whatever its brackets say.
    function->entry_expected |= row->has_entry && row->self + row->children > 0;
    return id;
}

void gprof_add_call(struct gprof_report *report, uint32_t caller, uint32_t callee,
                    const struct gprof_row *row) {
    uint32_t next = (uint32_t)report->calls.count;
    if (id_map_intern(&report->by_ends, id_pair(caller, callee), next) == next)
        VECTOR_PUSH(report->calls,
                    (struct gprof_call){caller, callee, row->self, row->children, row->calls});
}

bool gprof_lacks_entries(const struct gprof_report *report) {
    for (size_t i = 0; i < report->graph.count; i++)
        if (report->graph.items[i].entry_expected && !report->graph.items[i].has_entry)
            return true;
    return false;
}

// For a function without an entry, the lines of its callers are all that the graph has.
static void sum_calls(struct gprof_report *report) {
    for (size_t i = 0; i < report->calls.count; i++) {
        struct gprof_call call = report->calls.items[i];
        struct gprof_function *callee = &report->graph.items[call.callee];
        if (isnan(call.self))
            continue;
        report->graph.items[call.caller].printed_calls += call.self + call.children;
        if (!callee->has_entry && !callee->in_cycle) {
            callee->self += call.self;
            callee->children += call.children;
        }
    }
}

// Afterwards the graph has every function. Only names link the two tables.
static void join_flat(struct gprof_report *report) {
    AUTO(id_map_free) struct id_map by_name = {0};
    for (uint32_t id = 0; id < report->graph.count; id++)
        id_map_intern(&by_name, report->graph.items[id].name, id);
    for (size_t i = 0; i < report->flat.count; i++) {
        struct gprof_function row = report->flat.items[i];
        uint32_t id = id_map_find(&by_name, row.name);
        if (id == NO_ID)
            VECTOR_PUSH(report->graph, row);
        else if (!report->graph.items[id].has_entry)
            report->graph.items[id].self = row.self;
    }
}

// gprof keeps apart the static functions of one name.
static void make_frames(struct gprof_report *report) {
    struct profile *profile = report->profile;
    AUTO(id_map_free) struct id_map first_of = {0};
    for (uint32_t id = 0; id < report->graph.count; id++) {
        struct gprof_function *row = &report->graph.items[id];
        uint32_t function = foreign_function(profile, text_of(profile, row->name), NO_ID);
        struct function own = profile->functions.items[function];
        if (id_map_intern(&first_of, function, id) != id)
            own.file = profile_take_text(profile, format_text("entry %u", id + 1));
        row->frame = profile_bare_frame(profile, own);
    }
}

// What the rows lack of the whole run, beyond what their rounding explains.
static double unlisted_time(const struct gprof_report *report, double listed) {
    double seconds = 0, percent = 0, rows = (double)report->graph.count + 1;
    for (size_t i = 0; i < report->flat.count; i++) {
        seconds += report->flat.items[i].self;
        percent += report->flat.items[i].percent;
    }
    double total = report->stated_total;
    if (total == 0 && percent > 0)
        total = seconds * 100 / percent;
    return total - listed > ROUNDING * rows ? total - listed : 0;
}

struct columns {
    struct table *table;
    uint32_t series, self, total, calls; // the total only in a graph
};

static struct columns add_table(struct profile *profile, enum table_shape shape, bool has_time) {
    struct table *table = profile_add_table(profile, shape);
    if (!has_time)
        standard_metric(profile, MEANING_CALLS, 1); // as the default
    uint32_t cpu =
        profile_metric(profile, "cpu", MEANING_CPU_TIME, UNIT_SECONDS, 1 / MICROSECONDS, 0);
    struct columns columns = {.table = table, .self = table_column(table, cpu, COLUMN_SELF)};
    if (shape == SHAPE_GRAPH)
        columns.total = table_column(table, cpu, COLUMN_TOTAL);
    columns.calls = table_column(table, standard_metric(profile, MEANING_CALLS, 1), COLUMN_CALLS);
    columns.series = foreign_series(profile, table);
    return columns;
}

static double *cell_of(const struct columns *columns, uint32_t caller, uint32_t frame) {
    uint32_t parent = caller == NO_ID ? ROOT_NODE : table_child(columns->table, ROOT_NODE, caller);
    return table_cell(columns->table, columns->series, table_child(columns->table, parent, frame));
}

// Each call's time is rounded, so they are scaled to add up to what their caller's own line says.
static void add_calls(const struct gprof_report *report, const struct columns *columns) {
    for (size_t i = 0; i < report->calls.count; i++) {
        struct gprof_call call = report->calls.items[i];
        const struct gprof_function *caller = &report->graph.items[call.caller];
        const struct gprof_function *callee = &report->graph.items[call.callee];
        double seconds = call.self + call.children;
        if (caller->has_entry && caller->printed_calls > 0)
            seconds *= caller->children / caller->printed_calls;
        double *cell = cell_of(columns, caller->frame, callee->frame);
        cell[columns->total] = seconds * MICROSECONDS;
        cell[columns->calls] = callee->has_entry ? call.count : NAN; // else callers are missing
    }
}

static uint32_t unlisted_frame(struct profile *profile) {
    return profile_named_frame(profile, KIND_LOSS, "[not listed]");
}

void gprof_make_table(struct gprof_report *report) {
    struct profile *profile = report->profile;
    bool is_graph = report->graph.count;
    sum_calls(report);
    join_flat(report);
    make_frames(report);
    double listed = 0;
    for (size_t i = 0; i < report->graph.count; i++)
        listed += report->graph.items[i].self;
    double unlisted = unlisted_time(report, listed), whole = listed + unlisted;
    struct columns columns = add_table(profile, is_graph ? SHAPE_GRAPH : SHAPE_FLAT, whole > 0);
    for (size_t i = 0; i < report->graph.count; i++) {
        struct gprof_function *function = &report->graph.items[i];
        function->children = fmin(function->children, whole - function->self);
        double *cell = cell_of(&columns, NO_ID, function->frame);
        cell[columns.self] = round(function->self * MICROSECONDS);
        if (!is_graph)
            cell[columns.calls] = function->calls;
        else if (function->children > 0 && function->printed_calls == 0)
            cell_of(&columns, function->frame, unlisted_frame(profile))[columns.total] =
                round(function->children * MICROSECONDS);
    }
    add_calls(report, &columns);
    if (unlisted > 0)
        cell_of(&columns, NO_ID, unlisted_frame(profile))[columns.self] =
            round(unlisted * MICROSECONDS);
    if (whole == 0)
        profile_warn(profile,
                     "gprof accumulated no time, so only calls are counted. It samples every "
                     "10 ms, and not in shared libraries or while the program waits.");
    else if (is_graph)
        profile_warn(profile, "Totals are gprof's estimates: it shares a function's time among its "
                              "callers by their counts of calls.");
}

void gprof_report_free(struct gprof_report *report) {
    VECTOR_FREE(report->flat);
    VECTOR_FREE(report->graph);
    VECTOR_FREE(report->calls);
    id_map_free(&report->by_index);
    id_map_free(&report->by_ends);
}
