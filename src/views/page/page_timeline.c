#include "views/page/page_timeline.h"

#include "model/window.h"
#include "views/tables/changes_view.h"

#include <math.h>

enum {
    MOST_LANES = 32,
    STEPS = 1000, // of a bin's width; whole numbers keep the page small
};

// `offset` is that of a number of seconds in a bin. Zeros at the end are left out.
static void write_series(struct json *json, const char *key, const struct course *course,
                         const struct course_bin *bins, size_t offset) {
    AUTO_FREE double *steps = allocate(course->bin_count, sizeof *steps);
    size_t count = 0;
    for (size_t bin = 0; bin < course->bin_count; bin++) {
        memcpy(&steps[bin], (const char *)&bins[bin] + offset, sizeof *steps);
        steps[bin] = round(STEPS * steps[bin] / course->width);
        count = steps[bin] > 0 ? bin + 1 : count;
    }
    json_begin_array(json, key);
    for (size_t bin = 0; bin < count; bin++)
        json_number(json, NULL, steps[bin]);
    json_end_array(json);
}

static void write_lane(struct json *json, const struct course *course,
                       const struct course_bin *bins, size_t first, size_t end) {
    json_begin_object(json, NULL);
    json_number(json, "first", course->query.ranks.items[first].rank->number);
    json_number(json, "last", course->query.ranks.items[end - 1].rank->number);
    write_series(json, "work", course, bins, offsetof(struct course_bin, work));
    json_begin_array(json, "budget");
    for (size_t part = 0; part < PART_COUNT; part++)
        write_series(json, NULL, course, bins,
                     offsetof(struct course_bin, budget) + part * sizeof(double));
    json_end_array(json);
    json_begin_array(json, "named");
    for (size_t name = 0; name < course->name_count; name++)
        write_series(json, NULL, course, bins,
                     offsetof(struct course_bin, named) + name * sizeof(double));
    json_end_array(json);
    json_end_object(json);
}

// The first is of all ranks.
static void write_lanes(struct json *json, struct course *course) {
    size_t ranks = course->query.ranks.count, each = (ranks + MOST_LANES - 1) / MOST_LANES;
    json_begin_array(json, "lanes");
    write_lane(json, course, course->bins, 0, ranks);
    AUTO_FREE struct course_bin *lanes = ranks > 1 ? course_lanes(course, each) : NULL;
    for (size_t first = 0; lanes && first < ranks; first += each) {
        size_t end = first + each < ranks ? first + each : ranks;
        write_lane(json, course, lanes + first / each * course->bin_count, first, end);
    }
    json_end_array(json);
}

void write_page_timeline(struct json *json, const struct profile *profile,
                         const struct selection *selection) {
    AUTO(course_close) struct course course;
    struct error error;
    // The page's axis starts with the run.
    if (!course_open(&course, profile, selection, &error) ||
        profile_counter(profile, COUNTER_WINDOW_START) > 0)
        return;
    AUTO(changes_free) struct changes changes = changes_of(&course);
    json_begin_object(json, "timeline");
    json_number(json, "bins", (double)course.bin_count);
    json_number(json, "origin", course.origin);
    json_number(json, "width", course.width);
    json_number(json, "end", course.end);
    json_number(json, "steps", STEPS);
    json_begin_array(json, "names");
    for (size_t name = 0; name < course.name_count; name++)
        json_text(json, NULL, course.names[name].name);
    json_end_array(json);
    json_begin_array(json, "resident");
    for (size_t bin = 0; bin < course.bin_count; bin++)
        json_number(json, NULL, course.bins[bin].resident);
    json_end_array(json);
    write_lanes(json, &course);
    json_run_changes(json, &changes);
    json_end_object(json);
}
