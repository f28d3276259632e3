// The Trace Event Format, which Perfetto opens: each rank is a process, with counters for its
// budget, its leading functions and its memory, and with slices that name the leading function.
#include "analysis/timeline/changes.h"
#include "base/quantity.h"
#include "views/export/export.h"
#include "views/layout/json.h"

#include <math.h>

enum {
    MOST_PROCESSES = 128, // each gives some thousand events
    MOST_COUNTED_NAMES = 8,
    JOB_PID = 1, // 0 is the kernel's idle task to Perfetto
};

struct trace {
    struct json json;
    struct course *course;
    const struct course_bin *bins; // of the process that is being written
    size_t pid;
};

static double microseconds(double seconds) {
    return round(seconds * 1e6);
}

// Leaves the event open.
static void begin_event(struct trace *trace, const char *phase, const char *name, double time) {
    json_begin_object(&trace->json, NULL);
    json_text(&trace->json, "ph", phase);
    json_text(&trace->json, "name", name);
    json_number(&trace->json, "pid", (double)trace->pid);
    json_number(&trace->json, "tid", (double)trace->pid);
    json_number(&trace->json, "ts", microseconds(time));
}

static void put_name(struct trace *trace, const char *of_what, const char *name) {
    begin_event(trace, "M", of_what, 0);
    json_begin_object(&trace->json, "args");
    json_text(&trace->json, "name", name);
    json_end_object(&trace->json);
    json_end_object(&trace->json);
}

static void put_slice(struct trace *trace, const char *name, double start, double end) {
    begin_event(trace, "X", name, start);
    json_text(&trace->json, "cat", "sampled");
    json_number(&trace->json, "dur", microseconds(end) - microseconds(start));
    json_end_object(&trace->json);
}

static void put_count(struct trace *trace, const char *name, const char *unit, size_t edge,
                      double value) {
    begin_event(trace, "C", name, course_time(trace->course, edge));
    json_begin_object(&trace->json, "args");
    json_number(&trace->json, unit, value);
    json_end_object(&trace->json);
    json_end_object(&trace->json);
}

// A counter holds its value until its next event. `values` are by bin; NAN is unknown.
static void put_counter(struct trace *trace, const char *name, const char *unit,
                        const double *values) {
    size_t count = trace->course->bin_count;
    bool occurs = false;
    for (size_t bin = 0; bin < count; bin++)
        occurs |= values[bin] > 0;
    if (!occurs)
        return;
    for (size_t bin = 0; bin < count; bin++)
        if (!isnan(values[bin]) && (!bin || values[bin] != values[bin - 1]))
            put_count(trace, name, unit, bin, values[bin]);
    put_count(trace, name, unit, count, 0);
}

static double percent_of_bin(const struct course *course, size_t bin, double seconds) {
    return round(1000 * seconds / (course_time(course, bin + 1) - course_time(course, bin))) / 10;
}

static void put_counters(struct trace *trace) {
    const struct course *course = trace->course;
    AUTO_FREE double *values = allocate(course->bin_count, sizeof *values);
    for (enum budget_part part = 0; part < PART_COUNT; part++) {
        for (size_t bin = 0; bin < course->bin_count; bin++)
            values[bin] = percent_of_bin(course, bin, trace->bins[bin].budget[part]);
        AUTO_FREE char *title = format_text("budget: %s", budget_part_name(part));
        put_counter(trace, title, "%", values);
    }
    for (size_t name = 0; name < course->name_count && name < MOST_COUNTED_NAMES; name++) {
        for (size_t bin = 0; bin < course->bin_count; bin++)
            values[bin] = percent_of_bin(course, bin, trace->bins[bin].named[name]);
        AUTO_FREE char *title = format_text("function: %s", course->names[name].name);
        put_counter(trace, title, "%", values);
    }
    for (size_t bin = 0; bin < course->bin_count; bin++)
        values[bin] = trace->bins[bin].resident;
    put_counter(trace, "memory: resident", "bytes", values);
    for (size_t bin = 0; bin < course->bin_count; bin++)
        values[bin] = trace->bins[bin].heap;
    put_counter(trace, "memory: heap", "bytes", values);
}

// A function, or a wait that is no function's own; NULL where nothing was seen.
static const char *leader_of(const struct course *course, const struct course_bin *bin) {
    static const enum budget_part waits[] = {PART_MPI, PART_THREADS};
    const char *leader = NULL;
    double most = 0;
    for (size_t name = 0; name < course->name_count; name++)
        if (bin->named[name] > most) {
            most = bin->named[name];
            leader = course->names[name].name;
        }
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        if (bin->budget[waits[i]] > most) {
            most = bin->budget[waits[i]];
            leader = budget_part_words(waits[i]);
        }
    return leader;
}

static void put_leaders(struct trace *trace) {
    const struct course *course = trace->course;
    put_name(trace, "thread_name", "leading in each bin (sampled, not calls)");
    for (size_t first = 0, end = 0; first < course->bin_count; first = end) {
        const char *leader = leader_of(course, &trace->bins[first]);
        while (end < course->bin_count && leader_of(course, &trace->bins[end]) == leader)
            end++;
        if (leader)
            put_slice(trace, leader, course_time(course, first), course_time(course, end));
    }
}

static void put_ranks(struct trace *trace, size_t first, size_t end) {
    const struct query_rank *ranks = trace->course->query.ranks.items;
    uint32_t low = ranks[first].rank->number, high = ranks[end - 1].rank->number;
    AUTO_FREE char *name =
        low == high ? format_text("rank %u", low) : format_text("ranks %u-%u, mean", low, high);
    AUTO_FREE struct course_bin *bins = course_of_ranks(trace->course, first, end);
    trace->pid++;
    trace->bins = bins;
    put_name(trace, "process_name", name);
    put_leaders(trace);
    put_counters(trace);
    trace->bins = NULL;
}

static void put_changes(struct trace *trace) {
    AUTO(changes_free) struct changes changes = changes_of(trace->course);
    put_name(trace, "process_name", "whole run");
    put_name(trace, "thread_name", "phases and changes");
    for (size_t i = 0; i < changes.phases.count; i++) {
        const struct run_phase *phase = &changes.phases.items[i];
        AUTO_FREE char *name = format_text("phase led by %s", phase->leader->name);
        put_slice(trace, name, phase->start, phase->end);
    }
    for (size_t i = 0; i < changes.list.count; i++) {
        begin_event(trace, "i", changes.list.items[i].text, changes.list.items[i].time);
        json_text(&trace->json, "s", "t");
        json_end_object(&trace->json);
    }
}

static bool write_perfetto(struct export *export, struct error *error) {
    AUTO(course_close) struct course course;
    if (!course_open(&course, export->query->profile, export->query->selection, error))
        return false;
    struct trace trace = {
        .json = {.stream = export->stream, .compact = true}, .course = &course, .pid = JOB_PID};
    size_t ranks = course.query.ranks.count, each = (ranks + MOST_PROCESSES - 1) / MOST_PROCESSES;
    json_begin_object(&trace.json, NULL);
    json_begin_array(&trace.json, "traceEvents");
    put_changes(&trace);
    for (size_t first = 0; first < ranks; first += each)
        put_ranks(&trace, first, first + each < ranks ? first + each : ranks);
    json_end_array(&trace.json);
    json_text(&trace.json, "displayTimeUnit", "ms");
    json_end_object(&trace.json);
    fputc('\n', export->stream);
    export_note(export,
                "This is the sampled timeline, not a trace: a slice names what led in bins of %s, "
                "and is no call. It has the wall time, and no call paths or threads.",
                in_seconds(course.width).text);
    if (each > 1)
        export_note(export, "Each track is the mean of %zu ranks. --rank chooses single ones.",
                    each);
    return true;
}

const struct exporter exporter_perfetto = {.name = "perfetto", .write = write_perfetto};
