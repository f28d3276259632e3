#include "analysis/timeline/changes.h"

#include "analysis/timeline/change_words.h"

#include <math.h>

enum {
    MOST_RANKS_APART = 64 // the ranks of a larger job are looked at only together
};

#define LEAST_WORK 0.05 // of a rank's time; in less, shares say little
#define CROWDED 0.05    // of the work, spent waiting for a core
#define SAME_TIME 0.05  // of the run
#define STANDS_OUT 1.5  // a rank's shift, against the job's
#define LEAST_MPI_SHIFT 0.15

const char *shift_kind_name(enum shift_kind kind) {
    static const char *const names[] = {
        [SHIFT_PHASE] = "phase", [SHIFT_SUDDEN] = "sudden", [SHIFT_DRIFT] = "drift"};
    return names[kind];
}

static struct course_bin sum_over(const struct course_bin *bins, struct stretch stretch) {
    struct course_bin sum = {0};
    for (size_t bin = stretch.first; bin < stretch.end; bin++) {
        sum.work += bins[bin].work;
        sum.in_mpi += bins[bin].in_mpi;
        sum.samples += bins[bin].samples;
        for (enum budget_part part = 0; part < PART_COUNT; part++)
            sum.budget[part] += bins[bin].budget[part];
    }
    return sum;
}

// The seconds that one sample stands for in a mean over that many ranks.
static double sample_seconds(const struct course *course, const struct course_bin *bins,
                             size_t ranks) {
    struct course_bin all = sum_over(bins, (struct stretch){0, course->bin_count});
    return (all.work + all.in_mpi) / fmax(all.samples * (double)ranks, 1);
}

static double blocked_share(const struct course_bin *sum, double unseen) {
    double blocked = sum->work - sum->budget[PART_COMPUTE] - sum->budget[PART_SYSTEM];
    return (blocked + unseen) / (sum->work + unseen);
}

// A watcher that is short of a core misses waits, which then seem to come and go.
static bool may_be_unseen_waits(const struct course_bin *bins, const struct shift *shift) {
    struct stretch earlier = {0, shift->bins.first}, later = shift->bins;
    if (shift->kind == SHIFT_DRIFT) {
        later.first = (later.first + later.end) / 2;
        earlier = (struct stretch){shift->bins.first, later.first};
    }
    struct course_bin sides[] = {sum_over(bins, earlier), sum_over(bins, later)};
    size_t less = blocked_share(&sides[1], 0) < blocked_share(&sides[0], 0);
    double low = blocked_share(&sides[less], 0), high = blocked_share(&sides[!less], 0);
    return high - low > fabs(shift->after - shift->before) / 4 &&
           blocked_share(&sides[less], sides[less].budget[PART_OTHER]) > (low + high) / 2;
}

static struct phasing phasing_of_work(const struct course *course, const struct course_bin *bins,
                                      size_t ranks) {
    size_t names = course->name_count;
    AUTO_FREE double *seconds = allocate(course->bin_count * names + 1, sizeof *seconds);
    AUTO_FREE double *wholes = allocate(course->bin_count + 1, sizeof *wholes);
    for (size_t bin = 0; bin < course->bin_count; bin++) {
        wholes[bin] = bins[bin].work;
        memcpy(&seconds[bin * names], bins[bin].named, names * sizeof *seconds);
    }
    struct phasing phasing = phasing_of(&(struct shares){course->bin_count, names, seconds, wholes,
                                                         sample_seconds(course, bins, ranks)});
    size_t kept = 0;
    for (size_t i = 0; i < phasing.shifts.count; i++)
        if (!may_be_unseen_waits(bins, &phasing.shifts.items[i]))
            phasing.shifts.items[kept++] = phasing.shifts.items[i];
    phasing.shifts.count = kept;
    return phasing;
}

// `affected` is the wall time within the shift of which the shares are parts.
static struct run_change change_of(const struct course *course, const struct shift *shift,
                                   double affected) {
    bool slows = shift->lost > 0;
    return (struct run_change){.kind = shift->kind,
                               .time = course_time(course, shift->bins.first),
                               .until = course_time(course, shift->bins.end),
                               .rank = NAN,
                               .before = shift->before,
                               .after = shift->after,
                               .seconds = slows ? shift->lost * affected : NAN,
                               .factor = slows ? (1 - shift->before) / (1 - shift->after) : NAN};
}

static struct run_change change_of_work(const struct course *course, const struct course_bin *bins,
                                        const struct shift *shift) {
    struct course_bin sum = sum_over(bins, shift->bins);
    struct run_change change = change_of(course, shift, sum.work + sum.budget[PART_CORE]);
    change.place = &course->names[shift->name];
    return change;
}

static bool coincide(const struct course *course, const struct run_change *a,
                     const struct run_change *b) {
    if (a->kind == SHIFT_DRIFT || b->kind == SHIFT_DRIFT)
        return a->time < b->until && b->time < a->until;
    return fabs(a->time - b->time) <= SAME_TIME * course_length(course);
}

static double size_of(const struct run_change *change) {
    return fabs(change->after - change->before);
}

// A rank is named if the job as a whole shows less of its change, or nothing.
static void add_of_rank(struct changes *changes, const struct course *course,
                        struct run_change change) {
    for (size_t i = 0; i < changes->list.count; i++) {
        struct run_change *known = &changes->list.items[i];
        if (known->place != change.place || !coincide(course, known, &change))
            continue;
        if (size_of(&change) > (isnan(known->rank) ? STANDS_OUT : 1) * size_of(known))
            *known = change;
        return;
    }
    VECTOR_PUSH(changes->list, change);
}

static void examine_rank(struct changes *changes, struct course *course, size_t index) {
    AUTO_FREE struct course_bin *bins = course_of_ranks(course, index, index + 1);
    if (sum_over(bins, (struct stretch){0, course->bin_count}).work <
        LEAST_WORK * course_length(course))
        return;
    AUTO(phasing_free) struct phasing phasing = phasing_of_work(course, bins, 1);
    for (size_t i = 0; i < phasing.shifts.count; i++) {
        const struct shift *shift = &phasing.shifts.items[i];
        if (shift->kind == SHIFT_PHASE)
            continue;
        struct run_change change = change_of_work(course, bins, shift);
        change.rank = course->query.ranks.items[index].rank->number;
        // A rank that still waits more than the others holds nobody up.
        double slack = sum_over(bins, shift->bins).budget[PART_MPI] -
                       sum_over(course->bins, shift->bins).budget[PART_MPI];
        if (slack > SAME_TIME * (change.until - change.time))
            change.seconds = change.factor = NAN;
        add_of_rank(changes, course, change);
    }
}

// More time in MPI that no function explains: a slower network, or a rank that is slower in all it
// does. Where ranks compete for cores, it would only show the machine's load.
static void examine_mpi(struct changes *changes, const struct course *course) {
    struct course_bin all = sum_over(course->bins, (struct stretch){0, course->bin_count});
    if (!(all.budget[PART_MPI] > 0) || all.budget[PART_CORE] > CROWDED * all.work)
        return;
    AUTO_FREE double *seconds = allocate(course->bin_count, sizeof *seconds);
    AUTO_FREE double *wholes = allocate(course->bin_count, sizeof *wholes);
    for (size_t bin = 0; bin < course->bin_count; bin++) {
        seconds[bin] = course->bins[bin].in_mpi;
        wholes[bin] = seconds[bin] + course->bins[bin].work;
    }
    double sample = sample_seconds(course, course->bins, course->query.ranks.count);
    AUTO(phasing_free)
    struct phasing phasing =
        phasing_of(&(struct shares){course->bin_count, 1, seconds, wholes, sample});
    size_t of_work = changes->list.count;
    for (size_t i = 0; i < phasing.shifts.count; i++) {
        const struct shift *shift = &phasing.shifts.items[i];
        struct course_bin sum = sum_over(course->bins, shift->bins);
        struct run_change change = change_of(course, shift, sum.work + sum.budget[PART_MPI]);
        bool explained = false;
        for (size_t j = 0; j < of_work; j++)
            explained |= coincide(course, &changes->list.items[j], &change);
        for (size_t j = 1; j < changes->phases.count; j++)
            explained |= fabs(changes->phases.items[j].start - change.time) <=
                         SAME_TIME * course_length(course);
        if (!explained && size_of(&change) >= LEAST_MPI_SHIFT)
            VECTOR_PUSH(changes->list, change);
    }
}

static void sort_by_time(struct changes *changes) {
    struct run_change *list = changes->list.items;
    for (size_t i = 1; i < changes->list.count; i++) {
        struct run_change change = list[i];
        size_t at = i;
        for (; at > 0 && list[at - 1].time > change.time; at--)
            list[at] = list[at - 1];
        list[at] = change;
    }
}

struct changes changes_of(struct course *course) {
    struct changes changes = {0};
    size_t ranks = course->query.ranks.count;
    AUTO(phasing_free) struct phasing phasing = phasing_of_work(course, course->bins, ranks);
    for (size_t i = 0; i < phasing.phases.count; i++) {
        const struct phase *phase = &phasing.phases.items[i];
        VECTOR_PUSH(changes.phases,
                    (struct run_phase){course_time(course, phase->bins.first),
                                       course_time(course, phase->bins.end),
                                       &course->names[phase->leader], phase->share});
    }
    for (size_t i = 0; i < phasing.shifts.count; i++)
        VECTOR_PUSH(changes.list, change_of_work(course, course->bins, &phasing.shifts.items[i]));
    for (size_t i = 0; ranks > 1 && ranks <= MOST_RANKS_APART && i < ranks; i++)
        examine_rank(&changes, course, i);
    examine_mpi(&changes, course);
    sort_by_time(&changes);
    for (size_t i = 0; i < changes.list.count; i++)
        changes.list.items[i].text = change_in_words(course, &changes.list.items[i]);
    return changes;
}

void changes_free(struct changes *changes) {
    VECTOR_FREE(changes->phases);
    VECTOR_FREE(changes->list);
}
