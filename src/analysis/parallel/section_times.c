#include "analysis/parallel/section_times.h"

#include "analysis/engine/addend.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

#define SIDE_WORK                                                                                  \
    0.1            // of the serial work; with more on other threads, it is not known to be serial
#define ALWAYS 0.8 // of a thread's life
#define NOT_HOLDING (FOR_THREADS | ACTIVITY_BIT(ACTIVITY_LOCK) | ACTIVITY_BIT(ACTIVITY_CORE))
#define IN_KERNEL (ACTIVITY_BIT(ACTIVITY_SYSTEM) | ACTIVITY_BIT(ACTIVITY_PAGE_FAULTS))

// One thread's seconds in one section.
struct stay {
    uint32_t section;
    const struct crew_member *member;
    double all;
    double busy;    // not waiting for the other threads
    double working; // on the CPU
    double in_kernel, queued;
    double asleep; // on a lock
};

struct reading {
    const struct crew *crew;
    const struct sections *sections;
    VECTOR(struct stay) stays;
    uint32_t *stay_of; // by section: the latest, which may be another thread's
    double queued;     // of all working threads, wherever they were
    double *figures;
};

// Threads side by side.
struct overlap {
    double width, seconds; // the most at once, and for how long there was any
};

static struct stay *stay_in(struct reading *reading, const struct crew_member *member,
                            uint32_t section) {
    uint32_t *id = &reading->stay_of[section];
    if (*id >= reading->stays.count || reading->stays.items[*id].section != section ||
        reading->stays.items[*id].member != member) {
        *id = (uint32_t)reading->stays.count;
        VECTOR_PUSH(reading->stays, (struct stay){.section = section, .member = member});
    }
    return &reading->stays.items[*id];
}

static void read_member(struct reading *reading, const struct crew_member *member) {
    const struct query *query = reading->crew->query;
    const struct series *series = table_values(query->table, member->series);
    uint32_t column = query_column(query, query->metric);
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        double seconds = addend_seconds(query_cell(query, series, cell, column));
        if (!(seconds > 0))
            continue;
        enum state state = state_of_node(query->profile, query->table, node);
        reading->queued += state == STATE_CORE && member->duty == DUTY_WORKING ? seconds : 0;
        if (query->reach[node] != REACH_CHOSEN)
            continue;
        if (reading->sections->lock_of_node[node] != NO_ID && member->duty == DUTY_WORKING) {
            struct stay *wait = stay_in(reading, member, reading->sections->lock_of_node[node]);
            wait->all += seconds;
            wait->queued += state == STATE_CORE ? seconds : 0;
            wait->asleep += state == STATE_LOCK ? seconds : 0;
        }
        if (reading->sections->of_node[node] == NO_ID)
            continue;
        struct stay *stay = stay_in(reading, member, reading->sections->of_node[node]);
        unsigned activity = ACTIVITY_BIT(reading->crew->activities[node]);
        stay->all += seconds;
        stay->busy += activity & FOR_THREADS ? 0 : seconds;
        stay->working += activity & AT_WORK ? seconds : 0;
        stay->in_kernel += activity & IN_KERNEL ? seconds : 0;
        stay->queued += activity == ACTIVITY_BIT(ACTIVITY_CORE) ? seconds : 0;
    }
}

struct moment {
    double time, change;
};

static int compare_moments(const void *a, const void *b) {
    const struct moment *left = a, *right = b;
    double difference =
        left->time != right->time ? left->time - right->time : left->change - right->change;
    return (difference > 0) - (difference < 0);
}

static struct overlap overlap_of(const struct stay *stays, size_t count) {
    AUTO_FREE struct moment *moments = allocate(2 * count, sizeof *moments);
    for (size_t i = 0; i < count; i++) {
        const struct crew_member *member = stays[i].member;
        bool known = member->thread->end > member->thread->start;
        moments[2 * i] = (struct moment){known ? member->thread->start : 0, 1};
        moments[2 * i + 1] = (struct moment){known ? member->thread->end : member->life, -1};
    }
    qsort(moments, 2 * count, sizeof *moments, compare_moments);
    struct overlap overlap = {.width = 1};
    double present = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        overlap.seconds += present > 0 ? moments[i].time - moments[i - 1].time : 0;
        overlap.width = fmax(overlap.width, present += moments[i].change);
    }
    return overlap;
}

static double *figures_of(const struct reading *reading, uint32_t section) {
    return reading->figures + (size_t)section * SECTION_FIGURES;
}

static enum section_kind kind_of(const struct reading *reading, const struct stay *stay) {
    return reading->sections->list.items[stay->section].kind;
}

static bool has_less_work(const struct stay *a, const struct stay *b) {
    return a->working != b->working ? a->working < b->working
                                    : a->member->thread->number < b->member->thread->number;
}

// Work is uneven only if it is so both on the CPU and by the clock. A dynamic schedule gives less
// to a thread that has to wait for a core or a lock, and none is the worse for it.
static void weigh_threads(double *figures, const struct stay *stays, size_t count, double width) {
    const struct stay *most = stays, *least = stays;
    double busiest = 0, busy = 0, working = 0;
    for (const struct stay *stay = stays; stay < stays + count; stay++) {
        most = has_less_work(most, stay) ? stay : most;
        least = has_less_work(stay, least) ? stay : least;
        figures[SECTION_TIME] = fmax(figures[SECTION_TIME], stay->all);
        busiest = fmax(busiest, stay->busy);
        busy += stay->busy;
        working += stay->working;
    }
    figures[SECTION_LOST] = figures[SECTION_UNEVEN] =
        fmax(fmin(most->working - working / width, busiest - busy / width), 0);
    figures[SECTION_MOST] = most->working;
    figures[SECTION_LEAST] = least->working;
    figures[SECTION_BUSIEST] = most->member->thread->number;
    figures[SECTION_IDLEST] = least->member->thread->number;
    figures[SECTION_WIDTH] = width;
}

// Even totals may hide a different slow thread each time. That shows as waiting, of which no more
// is counted than could not be due to a thread that was held up.
static void add_unexplained(const struct reading *reading, double *figures,
                            const struct stay *stays, size_t count) {
    double working = 0, held_up = reading->queued;
    for (size_t i = 0; i < count; i++) {
        working += stays[i].working;
        held_up += stays[i].busy - stays[i].working - stays[i].queued;
    }
    figures[SECTION_LOST] = fmax(
        figures[SECTION_LOST], figures[SECTION_TIME] - working / figures[SECTION_WIDTH] - held_up);
}

// As OpenMP counts, and so without the threads that MPI has started in between.
static double number_in_team(const struct stay *team, size_t size, double number) {
    double before = 0;
    for (size_t i = 0; i < size; i++)
        before += team[i].member->thread->number < number;
    return before;
}

// A thread of the team that has no stay in a region was given no work there.
static void measure_region(struct reading *reading, const struct stay *stays, size_t count) {
    const struct crew *crew = reading->crew;
    const struct stay *longest = stays, *next = stays;
    for (size_t i = 0; i < count; i++)
        longest = stays[i].all > longest->all ? &stays[i] : longest;
    AUTO_FREE struct stay *team = allocate(crew->members.count, sizeof *team);
    size_t size = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        bool stayed = next < stays + count && next->member == member;
        if (member->thread->pid == longest->member->thread->pid && (stayed || member->in_team))
            team[size++] = stayed ? *next : (struct stay){.member = member};
        next += stayed;
    }
    double *figures = figures_of(reading, stays->section);
    weigh_threads(figures, team, size, overlap_of(team, size).width);
    figures[SECTION_BUSIEST] = number_in_team(team, size, figures[SECTION_BUSIEST]);
    figures[SECTION_IDLEST] = number_in_team(team, size, figures[SECTION_IDLEST]);
    if (figures[SECTION_WIDTH] > 1)
        add_unexplained(reading, figures, team, size);
}

// Evening out threads saves time only if one of them is always at work, and the thread that they
// might be serving is not.
static bool set_the_pace(const struct crew *crew, const struct stay *stays, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++)
        any |= stays[i].working + stays[i].queued >= ALWAYS * stays[i].member->life;
    for (size_t i = 0; any && i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        if (member->first && member->thread->pid == stays->member->thread->pid)
            return member_seconds(member, FOR_THREADS) > (1 - ALWAYS) * stays->member->life;
    }
    return any;
}

// Threads that come and go in rounds cannot be compared by their totals.
static void measure_threads(struct reading *reading, const struct stay *stays, size_t count) {
    double *figures = figures_of(reading, stays->section);
    struct overlap overlap = overlap_of(stays, count);
    weigh_threads(figures, stays, count, overlap.width);
    bool matter = set_the_pace(reading->crew, stays, count);
    if (overlap.width < (double)count || !matter)
        figures[SECTION_LOST] = figures[SECTION_UNEVEN] = 0;
    if (!reading->crew->query->filters_paths)
        figures[SECTION_TIME] = fmax(figures[SECTION_TIME], overlap.seconds);
    if (matter && overlap.width > 1 && overlap.width < (double)count)
        add_unexplained(reading, figures, stays, count);
}

// A sleeper that is woken waits for a core, and that is the lock's doing. The rest of the waiting
// for cores is not, and when it meets a holder it keeps the others waiting for longer.
static void measure_lock(struct reading *reading, const struct stay *stays, size_t count) {
    const struct crew *crew = reading->crew;
    AUTO_FREE struct stay *team = allocate(crew->members.count, sizeof *team);
    double waited = 0, asleep = 0, pushed_aside = 0, working = 0, queued = 0;
    size_t size = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        if (member->duty != DUTY_WORKING)
            continue;
        team[size++].member = member;
        working += member_seconds(member, ~NOT_HOLDING);
        queued += member->seconds[ACTIVITY_CORE];
    }
    for (size_t i = 0; i < count; i++) {
        waited += stays[i].all;
        asleep += stays[i].asleep;
        pushed_aside += stays[i].queued;
    }
    double *figures = figures_of(reading, stays->section);
    double width = figures[SECTION_WIDTH] = overlap_of(team, size).width;
    figures[SECTION_TIME] = waited / width;
    if (!(working > 0))
        return;
    double waking = asleep > 0 ? queued * asleep / (asleep + queued) : 0;
    double lost = (waited - pushed_aside + waking) / width * working / (working + queued - waking);
    // At worst all of the work is under the lock.
    figures[SECTION_LOST] = fmin(lost, working * (1 - 1 / width));
}

// The first thread of the process that spends most time in parallel; NULL if there is none.
static const struct crew_member *find_starter(const struct reading *reading, double *width,
                                              bool *of_openmp) {
    const struct stay *longest = NULL;
    for (size_t i = 0; i < reading->stays.count; i++) {
        const struct stay *stay = &reading->stays.items[i];
        if (kind_of(reading, stay) <= SECTION_THREADS && (!longest || stay->all > longest->all))
            longest = stay;
    }
    if (!longest)
        return NULL;
    *width = figures_of(reading, longest->section)[SECTION_WIDTH];
    *of_openmp = kind_of(reading, longest) == SECTION_REGION;
    const struct crew_member *first = longest->member;
    for (size_t i = 0; i < reading->crew->members.count; i++) {
        const struct crew_member *member = &reading->crew->members.items[i];
        if (member->thread->pid == first->thread->pid && (member->in_team || !*of_openmp) &&
            member->thread->number < first->thread->number)
            first = member;
    }
    return first;
}

// Whether no other thread can have been at work during much of the starter's serial work.
static bool works_alone(const struct reading *reading, const struct crew_member *starter,
                        bool of_openmp) {
    const struct crew *crew = reading->crew;
    AUTO_FREE bool *is_started = allocate(crew->members.count, sizeof *is_started);
    double serial = 0, busy = 0, beside = 0, with_threads = 0;
    for (size_t i = 0; i < reading->stays.count; i++) {
        const struct stay *stay = &reading->stays.items[i];
        if (stay->member == starter && kind_of(reading, stay) == SECTION_SERIAL) {
            serial += stay->working;
            busy += stay->all;
        } else if (!of_openmp && kind_of(reading, stay) == SECTION_THREADS) {
            is_started[stay->member - crew->members.items] = true;
            with_threads = fmax(with_threads, figures_of(reading, stay->section)[SECTION_TIME]);
        }
    }
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        bool in_team = of_openmp && member->in_team && member->thread->pid == starter->thread->pid;
        bool meets = member->thread->start <= starter->thread->end &&
                     starter->thread->start <= member->thread->end;
        if (member != starter && member->duty == DUTY_WORKING && meets && !in_team &&
            !is_started[i])
            beside += member_seconds(member, AT_WORK);
    }
    if (beside > SIDE_WORK * serial)
        return false;
    return of_openmp ||
           (!crew->query->filters_paths && busy + with_threads <= starter->life + SIDE_WORK * busy);
}

static void measure_serial(struct reading *reading) {
    double width = 1;
    bool of_openmp = false;
    const struct crew_member *starter = find_starter(reading, &width, &of_openmp);
    if (!starter || width < 2 || !works_alone(reading, starter, of_openmp))
        return;
    for (size_t i = 0; i < reading->stays.count; i++) {
        const struct stay *stay = &reading->stays.items[i];
        if (stay->member != starter || kind_of(reading, stay) != SECTION_SERIAL)
            continue;
        double *figures = figures_of(reading, stay->section);
        figures[SECTION_TIME] = stay->all;
        figures[SECTION_MOST] = stay->working;
        // Time in the kernel has a diagnosis of its own.
        figures[SECTION_LOST] = (stay->working - stay->in_kernel) * (1 - 1 / width);
        figures[SECTION_WIDTH] = width;
    }
}

static double undisturbed_seconds(const struct crew *crew) {
    double longest = 0, working = 0, queued = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        if (member->duty != DUTY_WORKING)
            continue;
        longest = fmax(longest, member->life);
        working += member_seconds(member, AT_WORK);
        queued += member->seconds[ACTIVITY_CORE];
    }
    return working > 0 ? longest * working / (working + queued) : longest;
}

static int compare_stays(const void *a, const void *b) {
    const struct stay *left = a, *right = b;
    if (left->section != right->section)
        return left->section < right->section ? -1 : 1;
    return (left->member > right->member) - (left->member < right->member);
}

double section_times_read(struct crew *crew, const struct sections *sections,
                          const struct query_rank *rank, double *figures) {
    static void (*const measures[])(struct reading *, const struct stay *,
                                    size_t) = {[SECTION_REGION] = measure_region,
                                               [SECTION_THREADS] = measure_threads,
                                               [SECTION_LOCK] = measure_lock};
    AUTO_FREE uint32_t *stay_of = allocate(sections->list.count, sizeof *stay_of);
    struct reading reading = {crew, sections, .stay_of = stay_of, .figures = figures};
    memset(figures, 0, sections->list.count * SECTION_FIGURES * sizeof *figures);
    crew_read(crew, rank->series.items, rank->series.count);
    for (size_t i = 0; i < crew->members.count; i++)
        read_member(&reading, &crew->members.items[i]);
    struct stay *stays = reading.stays.items;
    if (stays)
        qsort(stays, reading.stays.count, sizeof *stays, compare_stays);
    for (size_t first = 0, end = 0; stays && first < reading.stays.count; first = end) {
        while (end < reading.stays.count && stays[end].section == stays[first].section)
            end++;
        if (measures[kind_of(&reading, &stays[first])])
            measures[kind_of(&reading, &stays[first])](&reading, stays + first, end - first);
    }
    measure_serial(&reading);
    VECTOR_FREE(reading.stays);
    return undisturbed_seconds(crew);
}
