#include "analysis/parallel/thread_use.h"

#include "analysis/engine/arrange.h"
#include "analysis/engine/rank_pass.h"
#include "analysis/parallel/budget.h"
#include "analysis/parallel/section_times.h"
#include "model/states.h"
#include "names/regions.h"

#include <math.h>

struct pass {
    struct crew crew;
    struct sections sections;
};

// The rank's undisturbed time comes last.
static void read_rank(void *context, const struct query_rank *rank, double *numbers) {
    struct pass *pass = context;
    numbers[pass->sections.list.count * SECTION_FIGURES] =
        section_times_read(&pass->crew, &pass->sections, rank, numbers);
}

static double mean(const struct spread *spread) {
    return spread_reduce(spread, STAT_MEAN);
}

static double unanimous(const struct spread *spread) {
    return spread->min == spread->max ? spread->min : NAN;
}

static struct label place_of(struct thread_use *use, const struct query *query,
                             struct threads_section section) {
    if (section.place.frame == NO_ID)
        return (struct label){.function = NO_ID};
    const struct profile *profile = query->profile;
    struct frame frame = profile->frames.items[section.place.frame];
    const char *name = frame_name(profile, section.place.frame);
    return (struct label){.name = listing_take(&use->texts, culprit_name(query, section.place)),
                          .file = frame.file ? text_of(profile, frame.file) : NULL,
                          .line = section.kind == SECTION_REGION ? region_line(name) : frame.line,
                          .function = frame.function};
}

static struct section_row row_of(struct thread_use *use, const struct query *query,
                                 struct threads_section section, const struct spread *figures) {
    const struct spread *time = &figures[SECTION_TIME];
    bool is_parallel = section.kind <= SECTION_THREADS;
    return (struct section_row){
        .kind = section.kind,
        .place = place_of(use, query, section),
        .call = listing_take(&use->texts, culprit_call(query, section.place)),
        .time = mean(time),
        .lost = mean(&figures[SECTION_LOST]),
        .uneven = mean(&figures[SECTION_UNEVEN]),
        .most = section.kind == SECTION_LOCK ? NAN : mean(&figures[SECTION_MOST]),
        .least = is_parallel ? mean(&figures[SECTION_LEAST]) : NAN,
        .busiest = is_parallel ? unanimous(&figures[SECTION_BUSIEST]) : NAN,
        .idlest = is_parallel ? unanimous(&figures[SECTION_IDLEST]) : NAN,
        .threads = figures[SECTION_WIDTH].max,
        .rank = time->ranks > 1 && time->ranks_present == 1 ? time->max_rank : NAN};
}

static int compare_rows(const void *a, const void *b) {
    const struct section_row *left = a, *right = b;
    int order = compare_falling(left->lost, right->lost);
    order = order ? order : compare_falling(left->time, right->time);
    return order ? order
                 : (left->place.line > right->place.line) - (left->place.line < right->place.line);
}

static void list_sections(struct thread_use *use, const struct query *query) {
    struct pass pass;
    crew_open(&pass.crew, query);
    sections_find(&pass.sections, query, pass.crew.activities);
    size_t count = pass.sections.list.count;
    AUTO_FREE struct spread *spreads =
        count ? rank_pass_spreads(&(struct rank_pass){.query = query,
                                                      .name = "sections",
                                                      .width = count * SECTION_FIGURES + 1,
                                                      .read = read_rank,
                                                      .context = &pass})
              : NULL;
    if (count)
        use->undisturbed = fmin(use->wall, mean(&spreads[count * SECTION_FIGURES]));
    for (size_t i = 0; i < count; i++) {
        const struct spread *figures = &spreads[i * SECTION_FIGURES];
        if (!(figures[SECTION_TIME].max > 0))
            continue;
        struct section_row row = row_of(use, query, pass.sections.list.items[i], figures);
        if (row.kind == SECTION_LOCK)
            VECTOR_PUSH(use->locks, row);
        else
            VECTOR_PUSH(use->rows, row);
        if (row.kind == SECTION_SERIAL)
            use->serial_time = fmax(use->serial_time, 0) + row.time;
    }
    crew_close(&pass.crew);
    sections_free(&pass.sections);
    if (use->rows.count)
        qsort(use->rows.items, use->rows.count, sizeof *use->rows.items, compare_rows);
    if (use->locks.count)
        qsort(use->locks.items, use->locks.count, sizeof *use->locks.items, compare_rows);
}

// Where no serial work was found, there may be none, or no telling it from the rest.
static void settle_serial_time(struct thread_use *use) {
    double parallel = 0;
    for (size_t i = 0; i < use->rows.count; i++)
        parallel += use->rows.items[i].time;
    if (use->threads <= 1)
        use->serial_time = use->wall;
    else if (isnan(use->serial_time) && parallel > 0.9 * use->wall)
        use->serial_time = 0;
}

bool thread_use_of(struct thread_use *use, const struct profile *profile,
                   const struct selection *selection, struct error *error) {
    *use = (struct thread_use){
        .threads = NAN, .wall = NAN, .undisturbed = NAN, .efficiency = NAN, .serial_time = NAN};
    if (!profile_has_states(profile)) {
        for (size_t i = 0; i < profile->warnings.count; i++)
            VECTOR_PUSH(use->texts.warnings, profile->warnings.items[i]);
        VECTOR_PUSH(use->texts.warnings,
                    "This profile does not say when its threads worked and when they waited. "
                    "Record the program again with `nestprof run`.");
        return true;
    }
    struct selection of_wall;
    AUTO(query_close) struct query query;
    if (!query_open_wall(&query, profile, selection, &of_wall, error))
        return false;
    listing_start(&use->texts, &query);
    AUTO(budgets_free) struct budgets budgets;
    use->known = budgets_of(&budgets, profile, selection);
    if (!use->known)
        return true;
    const struct budget *run = &budgets.run;
    use->threads = run->threads;
    use->wall = use->undisturbed = run->wall;
    if (run->wall > 0)
        use->efficiency =
            fmax(1 - (run->parts[PART_THREADS] + run->parts[PART_LOCK]) / run->wall, 0);
    list_sections(use, &query);
    settle_serial_time(use);
    return true;
}

void thread_use_free(struct thread_use *use) {
    VECTOR_FREE(use->rows);
    VECTOR_FREE(use->locks);
    listing_free(&use->texts);
}
