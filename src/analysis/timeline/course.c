#include "analysis/timeline/course.h"

#include "analysis/engine/culprit.h"
#include "analysis/engine/rank_pass.h"
#include "analysis/parallel/budget.h"
#include "model/timeline.h"

#include <math.h>

enum {
    MOST_BINS = 260, // ranks have 256, and need not begin together
    BIN_NUMBERS = sizeof(struct course_bin) / sizeof(double),
};

#define SHORTEST_BIN 1e-6 // seconds

static bool is_work(enum activity activity) {
    enum budget_part part = budget_part(activity);
    return part != PART_MPI && part != PART_THREADS && part != PART_CORE && part != PART_OTHER;
}

static struct rank_timeline timeline_of(const struct course *course,
                                        const struct query_rank *rank) {
    const struct profile *profile = course->query.profile;
    return timeline_of_rank(profile, (uint32_t)(rank->rank - profile->ranks.items));
}

// In seconds: a rank's widest bin, the start of its first and the end of its last.
struct extent {
    double width, start, begin, end;
};

static void read_extent(void *context, const struct query_rank *rank, double *numbers) {
    struct rank_timeline timeline = timeline_of(context, rank);
    struct extent extent = {.begin = timeline.bin_count ? timeline.bins->start_us / 1e6 : 0};
    for (size_t i = 0; i < timeline.bin_count; i++) {
        double start = timeline.bins[i].start_us / 1e6;
        extent.end = timeline.bins[i].end_us / 1e6;
        if (extent.end - start > extent.width)
            extent = (struct extent){extent.end - start, start, extent.begin, extent.end};
    }
    memcpy(numbers, &extent, sizeof extent);
}

// The axis follows the widest bins, so that on one host no bin is divided between two.
static bool choose_axis(struct course *course) {
    AUTO_FREE double *numbers =
        rank_pass_each_rank(&(struct rank_pass){.query = &course->query,
                                                .name = "extent of timeline",
                                                .width = sizeof(struct extent) / sizeof(double),
                                                .read = read_extent,
                                                .context = course});
    struct extent widest = {0};
    double begin = INFINITY; // as for the totals, not while a launcher starts the first rank
    for (size_t i = 0; i < course->query.ranks.count; i++) {
        struct extent extent;
        memcpy(&extent, (const char *)numbers + i * sizeof extent, sizeof extent);
        course->end = fmax(course->end, extent.end);
        begin = extent.width > 0 ? fmin(begin, extent.begin) : begin;
        widest = extent.width > widest.width ? extent : widest;
    }
    course->begin = fmax(begin, 0);
    if (!(widest.width >= SHORTEST_BIN && course_length(course) >= SHORTEST_BIN &&
          widest.start >= 0 && isfinite(widest.width + widest.start + course->end)))
        return false;
    course->width = widest.width;
    while (course_length(course) / course->width > MOST_BINS)
        course->width *= 2;
    double first = fmod(widest.start - course->begin, course->width); // the length of the first bin
    course->origin = course->begin + (first < SHORTEST_BIN ? 0 : first - course->width);
    // The last bin takes up what the rounding of the width leaves over.
    course->bin_count =
        (size_t)fmax(ceil((course->end - course->origin) / course->width - 0.02), 1);
    return true;
}

// Gives each node of work the number of its function's name in `names`.
static void sort_nodes(struct course *course, struct dictionary *names) {
    const struct query *query = &course->query;
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    AUTO_FREE uint32_t *first_node = allocate(query->profile->frames.count, sizeof *first_node);
    course->name_of = allocate(query->table->nodes.count, sizeof *course->name_of);
    for (size_t node = 0; node < query->table->nodes.count; node++) {
        course->name_of[node] = NO_ID;
        if (query->reach[node] != REACH_CHOSEN || !is_work(course->crew.activities[node]) ||
            culprits[node].frame == NO_ID)
            continue;
        uint32_t *first = &first_node[culprits[node].frame]; // the root is no such node
        if (*first != ROOT_NODE) {
            course->name_of[node] = course->name_of[*first];
            continue;
        }
        *first = (uint32_t)node;
        AUTO_FREE char *name = culprit_name(query, culprits[node]);
        if (name)
            course->name_of[node] = dictionary_intern(names, name, strlen(name));
    }
}

static void choose_names(struct course *course) {
    AUTO(dictionary_free) struct dictionary names = {0};
    sort_nodes(course, &names);
    size_t count = names.entries.count;
    if (!count)
        return;
    AUTO_FREE struct spread *work = budget_by_row(&course->query, course->name_of, count);
    AUTO_FREE uint32_t *column_of = no_ids(count);
    while (course->name_count < MOST_NAMES) {
        uint32_t best = NO_ID;
        for (uint32_t i = 0; i < count; i++)
            if (column_of[i] == NO_ID && work[i].sum > (best == NO_ID ? 0 : work[best].sum))
                best = i;
        if (best == NO_ID)
            break;
        column_of[best] = (uint32_t)course->name_count;
        course->names[course->name_count++] = (struct label){
            .name = listing_copy(&course->texts, dictionary_text(&names, best)), .function = NO_ID};
    }
    for (size_t node = 0; node < course->query.table->nodes.count; node++)
        if (course->name_of[node] != NO_ID)
            course->name_of[node] = column_of[course->name_of[node]];
}

static void add_scaled(struct course_bin *sum, const struct course_bin *bin, double factor) {
    for (size_t part = 0; part < PART_COUNT; part++)
        sum->budget[part] += factor * bin->budget[part];
    for (size_t name = 0; name < MOST_NAMES; name++)
        sum->named[name] += factor * bin->named[name];
    sum->work += factor * bin->work;
    sum->samples += factor * bin->samples;
    sum->in_mpi += factor * bin->in_mpi;
    sum->resident = fmax(sum->resident, bin->resident);
    sum->heap = fmax(sum->heap, bin->heap);
}

static double overlap(const struct course *course, size_t bin, double start, double end) {
    return fmax(fmin(end, course_time(course, bin + 1)) - fmax(start, course_time(course, bin)), 0);
}

static void put_on_axis(const struct course *course, struct course_bin *bins,
                        const struct course_bin *seen, const struct time_bin *where) {
    double start = where->start_us / 1e6, end = where->end_us / 1e6;
    double first = fmin(fmax((start - course->origin) / course->width, 0), MOST_BINS);
    for (size_t bin = (size_t)first; bin < course->bin_count && course_time(course, bin) < end;
         bin++)
        if (overlap(course, bin, start, end) > 0)
            add_scaled(&bins[bin], seen, overlap(course, bin, start, end) / (end - start));
}

static void add_entry(const struct course *course, struct course_bin *bin, uint32_t node,
                      double seconds) {
    enum activity activity = course->crew.activities[node];
    bin->budget[budget_part(activity)] += seconds;
    bin->work += is_work(activity) ? seconds : 0;
    bin->in_mpi += budget_part(activity) == PART_MPI && activity != ACTIVITY_SETUP ? seconds : 0;
    if (course->name_of[node] != NO_ID)
        bin->named[course->name_of[node]] += seconds;
}

static void add_entries(const struct course *course, struct course_bin *bins,
                        struct rank_timeline timeline, const struct working_threads *working) {
    const struct crew *crew = &course->crew;
    AUTO(id_map_free) struct id_map members = {0};
    for (uint32_t i = 0; i < crew->members.count; i++)
        id_map_intern(
            &members,
            (uint64_t)(crew->members.items[i].thread - crew->query->profile->threads.items), i);
    const struct time_entry *entry = timeline.entries;
    size_t left = timeline.entry_count;
    for (size_t i = 0; i < timeline.bin_count; i++) {
        const struct time_bin *where = &timeline.bins[i];
        struct course_bin seen = {.samples = where->samples,
                                  .resident = 1024 * where->resident_kib,
                                  .heap = 1024 * where->heap_kib};
        for (; left && entry->bin == i; entry++, left--) {
            uint32_t member = id_map_find(&members, entry->thread);
            if (member == NO_ID || course->query.reach[entry->node] != REACH_CHOSEN)
                continue;
            double weight = working_weight(working, &crew->members.items[member],
                                           crew->activities[entry->node]);
            add_entry(course, &seen, entry->node, weight * entry->us / 1e6);
        }
        put_on_axis(course, bins, &seen, where);
    }
}

// Seconds of a bin's budget in which some of the working threads did not exist.
static double absence_in(const struct course *course, size_t bin, double lanes) {
    double alive = 0;
    for (size_t i = 0; lanes > 1 && i < course->crew.members.count; i++) {
        const struct crew_member *member = &course->crew.members.items[i];
        if (member->duty == DUTY_WORKING)
            alive += overlap(course, bin, member->thread->start, member->thread->end);
    }
    return alive > 0 ? fmax(overlap(course, bin, 0, INFINITY) - alive / lanes, 0) : 0;
}

// A sample stands for the time since the last, so a bin may hold a little more than its length.
static void fit_to_length(const struct course *course, struct course_bin *bins, size_t bin,
                          double lanes) {
    double length = overlap(course, bin, 0, INFINITY), seen = 0;
    for (size_t part = 0; part < PART_COUNT; part++)
        seen += bins[bin].budget[part];
    if (seen > length) {
        struct course_bin whole = bins[bin];
        bins[bin] = (struct course_bin){0};
        add_scaled(&bins[bin], &whole, length / seen);
    } else if (!course->query.filters_paths) {
        double absent = fmin(absence_in(course, bin, lanes), length - seen);
        bins[bin].budget[PART_THREADS] += absent;
        bins[bin].budget[PART_OTHER] += length - seen - absent;
    }
}

// Here, memory that nobody looked at is 0.
static void read_bins(void *context, const struct query_rank *rank, double *numbers) {
    struct course *course = context;
    AUTO_FREE struct course_bin *bins = allocate(course->bin_count, sizeof *bins);
    crew_read(&course->crew, rank->series.items, rank->series.count);
    struct working_threads working = working_threads(&course->crew, rank->rank);
    add_entries(course, bins, timeline_of(course, rank), &working);
    for (size_t bin = 0; bin < course->bin_count; bin++)
        fit_to_length(course, bins, bin, working.count);
    memcpy(numbers, bins, course->bin_count * sizeof *bins);
}

static void mark_unknown_memory(struct course_bin *bin) {
    bin->resident = bin->resident > 0 ? bin->resident : NAN;
    bin->heap = bin->heap > 0 ? bin->heap : NAN;
}

static void average_ranks(struct course *course) {
    const double axis[] = {course->origin, course->width, course->end};
    size_t nodes = course->query.table->nodes.count;
    AUTO_FREE struct spread *spreads = rank_pass_spreads(&(struct rank_pass){
        .query = &course->query,
        .name = "timeline",
        .parts = {{axis, sizeof axis}, {course->name_of, nodes * sizeof *course->name_of}},
        .width = course->bin_count * BIN_NUMBERS,
        .read = read_bins,
        .context = course});
    course->bins = allocate(course->bin_count, sizeof *course->bins);
    for (size_t i = 0; i < course->bin_count; i++) {
        const struct spread *own = &spreads[i * BIN_NUMBERS];
        double means[BIN_NUMBERS];
        for (size_t j = 0; j < BIN_NUMBERS; j++)
            means[j] = fmax(spread_reduce(&own[j], STAT_MEAN), 0);
        struct course_bin *bin = memcpy(&course->bins[i], means, sizeof means);
        bin->resident = own[offsetof(struct course_bin, resident) / sizeof(double)].max;
        bin->heap = own[offsetof(struct course_bin, heap) / sizeof(double)].max;
        mark_unknown_memory(bin);
    }
}

struct course_bin *course_of_ranks(struct course *course, size_t first, size_t end) {
    struct course_bin *mean = allocate(course->bin_count, sizeof *mean);
    AUTO_FREE double *numbers = allocate(course->bin_count, sizeof(struct course_bin));
    for (size_t rank = first; rank < end; rank++) {
        read_bins(course, &course->query.ranks.items[rank], numbers);
        for (size_t i = 0; i < course->bin_count; i++) {
            struct course_bin bin;
            memcpy(&bin, &numbers[i * BIN_NUMBERS], sizeof bin);
            add_scaled(&mean[i], &bin, 1 / (double)(end - first));
        }
    }
    for (size_t i = 0; i < course->bin_count; i++)
        mark_unknown_memory(&mean[i]);
    return mean;
}

struct lanes {
    struct course *course;
    size_t each;
};

static void read_lane(void *context, const struct query_rank *rank, double *numbers) {
    const struct lanes *lanes = context;
    struct course *course = lanes->course;
    size_t first = (size_t)(rank - course->query.ranks.items), ranks = course->query.ranks.count;
    AUTO_FREE struct course_bin *bins =
        course_of_ranks(course, first, first + lanes->each < ranks ? first + lanes->each : ranks);
    memcpy(numbers, bins, course->bin_count * sizeof *bins);
}

struct course_bin *course_lanes(struct course *course, size_t each) {
    const double axis[] = {course->origin, course->width, course->end, (double)each};
    size_t nodes = course->query.table->nodes.count;
    return (struct course_bin *)rank_pass_each_rank(&(struct rank_pass){
        .query = &course->query,
        .name = "lanes",
        .parts = {{axis, sizeof axis}, {course->name_of, nodes * sizeof *course->name_of}},
        .width = course->bin_count * BIN_NUMBERS,
        .read = read_lane,
        .context = &(struct lanes){course, each},
        .stride = each});
}

bool course_open(struct course *course, const struct profile *profile,
                 const struct selection *selection, struct error *error) {
    *course = (struct course){0};
    if (!profile_has_timeline(profile))
        return fail(error, "this profile has no timeline. Only a single run that `nestprof run` "
                           "samples, in a release after 1.0.0, has one");
    if (!query_open_wall(&course->query, profile, selection, &course->selection, error))
        return false;
    if (course->query.table != extras_sample_table(profile) || course->query.reduced ||
        !choose_axis(course))
        return fail(error, "the chosen ranks have no timeline: they took no sample");
    listing_start(&course->texts, &course->query);
    crew_open(&course->crew, &course->query);
    choose_names(course);
    average_ranks(course);
    return true;
}

void course_close(struct course *course) {
    free(course->bins);
    free(course->name_of);
    crew_close(&course->crew);
    listing_free(&course->texts);
    query_close(&course->query);
}
