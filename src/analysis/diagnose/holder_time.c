#include "analysis/diagnose/holder_time.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/measure.h"
#include "analysis/parallel/budget.h"

#include <math.h>
#include <string.h>

enum {
    ROW_OF_WORK,
    ROW_OF_PAGE_FAULTS,
    ROW_OF_CORE,
    ROW_COUNT
};

struct number_list threads_of_process(const struct memory *memory, const struct profile *profile,
                                      const struct selection *selection) {
    const struct number_list *chosen = &selection->threads;
    struct number_list threads = {0};
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.items[i];
        if (profile->ranks.items[thread->rank].number == memory->rank &&
            thread->pid == memory->pid && number_list_admits(chosen, thread->number))
            number_list_add(&threads, thread->number);
    }
    return threads;
}

static uint32_t row_of(enum activity activity) {
    if (activity == ACTIVITY_PAGE_FAULTS)
        return ROW_OF_PAGE_FAULTS;
    if (activity == ACTIVITY_CORE)
        return ROW_OF_CORE;
    return ACTIVITY_BIT(activity) & (AT_WORK | ACTIVITY_BIT(ACTIVITY_FILES)) ? ROW_OF_WORK : NO_ID;
}

static struct holder_time measure_line(const struct query *query, const char *file, uint32_t line) {
    AUTO_FREE uint8_t *activities = activities_of(query, ALL_ACTIVITIES);
    AUTO_FREE bool *below = allocate(query->table->nodes.count, sizeof *below);
    AUTO(plan_free) struct plan plan;
    plan_start(&plan, query);
    plan.row_count = ROW_COUNT;
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        struct frame frame = query->profile->frames.items[node.frame];
        below[i] = below[node.parent] ||
                   (frame.line == line && !strcmp(text_of(query->profile, frame.file), file));
        if (below[i] && query->reach[i] == REACH_CHOSEN)
            plan.self_row[i] = row_of(activities[i]);
    }
    double whole;
    AUTO_FREE struct row *rows = measure_values(query, &plan, &whole);
    struct holder_time time = {.work = fmax(rows[ROW_OF_WORK].self, 0),
                               .page_faults = fmax(rows[ROW_OF_PAGE_FAULTS].self, 0)};
    time.all = time.work + time.page_faults + fmax(rows[ROW_OF_CORE].self, 0);
    return time;
}

struct holder_time holder_time_of(const struct holder *holder, const struct memory *memory,
                                  const struct profile *profile,
                                  const struct selection *selection) {
    struct number_range rank = {memory->rank, memory->rank};
    AUTO(number_list_free)
    struct number_list threads = threads_of_process(memory, profile, selection);
    struct selection of_process = *selection, copy;
    of_process.ranks = (struct number_list){.ranges = {.items = &rank, .count = 1}};
    of_process.threads = threads;
    AUTO(query_close) struct query query = {0};
    struct error ignored;
    if (!holder->file || !holder->line ||
        !query_open_wall(&query, profile, &of_process, &copy, &ignored))
        return (struct holder_time){0};
    return measure_line(&query, holder->file, holder->line);
}
