// A line of `perf stat`, as text in any locale, as CSV (-x) or as JSON (-j).
#ifndef NESTPROF_FORMATS_PERF_STAT_LINES_H
#define NESTPROF_FORMATS_PERF_STAT_LINES_H

// Text points into the line, and is empty when absent.
struct reading {
    const char *event, *unit;
    const char *detail; // the cgroup, or in brackets the PMU
    const char *place;  // the CPU, core, socket or thread
    double time;        // the end of the interval; NAN without -I, and in its summary
    double value;       // NAN when it was not counted
    double running;     // percent of the time for which it had a counter
};

enum stat_line {
    STAT_OTHER,
    STAT_READING,
    STAT_DERIVED, // only a figure that perf computed from the readings
    STAT_DAMAGED, // shaped like a reading, but unreadable
};

// These cut the text into the reading's parts.
enum stat_line parse_stat_text(char *text, struct reading *reading);
enum stat_line parse_stat_csv(char *text, struct reading *reading);
enum stat_line parse_stat_json(char *text, struct reading *reading);

#endif
