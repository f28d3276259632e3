#include "analysis/engine/crew.h"

#include "analysis/engine/addend.h"
#include "names/python.h"
#include "names/regions.h"

#include <math.h>
#include <string.h>

// A thread is idle if it is engaged for less than this share both of its life and of the time for
// which the busiest thread is. A process's first thread also has its start-up to do.
#define IDLE_SHARE 0.03
#define IDLE_SHARE_OF_FIRST 0.2
#define WORKING_TEAM 0.01 // of the longest life, spent in parallel regions
#define AWAITED_SHARE 0.8 // of a child's life
// A Python thread that only wakes waits 5 ms for the GIL, and again after each system call.
#define WAKING_GIL_SECONDS 0.1

// What a thread does, or suffers, only because it has work.
#define ENGAGED                                                                                    \
    (AT_WORK | IN_MPI | ACTIVITY_BIT(ACTIVITY_POLLING) | ACTIVITY_BIT(ACTIVITY_LOCK) |             \
     ACTIVITY_BIT(ACTIVITY_FILES) | ACTIVITY_BIT(ACTIVITY_GPU))

// Of any frame on a node's path.
enum trait {
    TRAIT_OPENMP = 1,
    TRAIT_PROGRAM = 2,
    TRAIT_OWN_CODE = 4,
    TRAIT_SERVICE = 8,
    TRAIT_PLACED = 16, // any frame of code at all
    TRAIT_GIL = 32,
};

static uint8_t traits_of(const struct profile *profile, const struct function *function,
                         struct role role) {
    if (!strcmp(text_of(profile, function->name), PYTHON_GIL))
        return TRAIT_GIL;
    if (role.owner == OWNER_OPENMP)
        return TRAIT_OPENMP;
    if (role.owner == OWNER_SERVICE)
        return TRAIT_SERVICE;
    if (role.owner == OWNER_SYSTEM || !is_code(function) ||
        (function->kind == KIND_NAMELESS && function->module == NO_ID))
        return 0;
    bool in_library = role.owner != OWNER_INTERPRETER && function->module != NO_ID &&
                      !is_python(profile, function) &&
                      strstr(module_name(profile, function->module), ".so");
    return TRAIT_OWN_CODE | (in_library ? 0 : TRAIT_PROGRAM) |
           (is_region_name(text_of(profile, function->name)) ? TRAIT_OPENMP : 0);
}

void crew_open(struct crew *crew, const struct query *query) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    *crew = (struct crew){.query = query,
                          .activities = activities_of(query, ALL_ACTIVITIES),
                          .traits = allocate(table->nodes.count, 1)};
    AUTO_FREE struct role *roles = roles_of(query);
    AUTO_FREE uint8_t *of_function = allocate(profile->functions.count, 1);
    for (size_t i = 0; i < profile->functions.count; i++)
        of_function[i] = traits_of(profile, &profile->functions.items[i], roles[i]) |
                         (is_code(&profile->functions.items[i]) ? TRAIT_PLACED : 0);
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        crew->traits[i] =
            crew->traits[node.parent] | of_function[profile->frames.items[node.frame].function];
    }
}

void crew_close(struct crew *crew) {
    free(crew->activities);
    free(crew->traits);
    VECTOR_FREE(crew->members);
}

bool query_hides_helpers(const struct query *query) {
    return query_metric(query)->flags & METRIC_HAS_STATES && query->table->shape == SHAPE_TREE &&
           !query->reduced && !query->selection->threads.ranges.count;
}

double member_seconds(const struct crew_member *member, unsigned activities) {
    double sum = 0;
    for (unsigned i = 0; i < ACTIVITY_COUNT; i++)
        sum += activities & ACTIVITY_BIT(i) ? member->seconds[i] : 0;
    return sum;
}

static struct crew_member read_member(const struct crew *crew, uint32_t id, bool *serves) {
    const struct query *query = crew->query;
    const struct series *series = table_values(query->table, id);
    struct crew_member member = {.series = id,
                                 .thread = &query->profile->threads.items[series->thread]};
    uint32_t column = query_column(query, query->metric);
    unsigned traits = 0;
    member.first = member.thread->number == 0 || member.thread->pid == member.thread->tid;
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        double seconds = addend_seconds(query_cell(query, series, cell, column));
        if (!(seconds > 0))
            continue;
        member.life += seconds;
        member.seconds[crew->activities[node]] += seconds;
        if (crew->traits[node] & TRAIT_OPENMP &&
            (member.first || ACTIVITY_BIT(crew->activities[node]) & AT_WORK))
            member.in_regions += seconds;
        if (!(crew->traits[node] & TRAIT_PLACED) && ACTIVITY_BIT(crew->activities[node]) & AT_WORK)
            member.unplaced += seconds;
        if (crew->traits[node] & TRAIT_GIL && crew->activities[node] == ACTIVITY_LOCK)
            member.for_gil += seconds;
        traits |= crew->traits[node] & ~TRAIT_GIL;
    }
    member.in_team = traits & TRAIT_OPENMP;
    member.in_program = traits & TRAIT_PROGRAM;
    // MPI's progress threads and a GPU driver's may spin, and still do none of the work.
    *serves = !member.first && traits == (TRAIT_SERVICE | TRAIT_PLACED);
    // A pool's spinning often escapes the sampler, since it yields before each tick.
    if (member.first || member.in_program || !(traits & TRAIT_OWN_CODE))
        member.unplaced = 0;
    return member;
}

// Waiting for a core is engagement as far as the thread's running time is.
static double engagement(const struct crew_member *member) {
    double running = member_seconds(member, AT_WORK) - member->unplaced;
    double waking = member->first ? 0 : fmin(member->for_gil, WAKING_GIL_SECONDS);
    return member_seconds(member, ENGAGED) - member->unplaced - waking +
           fmin(member->seconds[ACTIVITY_CORE], 4 * running);
}

static void find_idle(struct crew *crew) {
    struct crew_member *members = crew->members.items, *end = members + crew->members.count;
    double busiest = 0, longest = 0, in_regions = 0;
    for (const struct crew_member *member = members; member < end; member++) {
        busiest = fmax(busiest, member->duty == DUTY_WORKING ? engagement(member) : 0);
        longest = fmax(longest, member->life);
        in_regions += member->in_regions;
    }
    for (struct crew_member *member = members; member < end; member++) {
        if (member->duty != DUTY_WORKING ||
            (member->in_team && in_regions > WORKING_TEAM * longest))
            continue;
        double engaged = engagement(member);
        if (member->first && (engaged < IDLE_SHARE * member->life ||
                              engaged < IDLE_SHARE_OF_FIRST * fmin(member->life, busiest)))
            member->duty = DUTY_OVERSEEING;
        else if (!member->first && engaged <= IDLE_SHARE * member->life)
            member->duty = member->in_program ? DUTY_IDLE : DUTY_HELPING;
    }
}

// If nobody works, the program's work is to wait. It is the first that no shell or the like runs.
static void ensure_worker(struct crew *crew) {
    struct crew_member *members = crew->members.items, *end = members + crew->members.count;
    struct crew_member *chosen = NULL;
    bool chosen_launches = true;
    double longest = 0, working = 0;
    for (struct crew_member *member = members; member < end; member++) {
        bool launches = is_launcher_name(text_of(crew->query->profile, member->thread->name));
        longest = fmax(longest, member->life);
        working += member->duty == DUTY_WORKING ? member->life : 0;
        if (member->duty == DUTY_OVERSEEING &&
            (!chosen || (launches == chosen_launches ? member->life > chosen->life : !launches))) {
            chosen = member;
            chosen_launches = launches;
        }
    }
    if (chosen && working <= IDLE_SHARE * longest)
        chosen->duty = DUTY_WORKING;
}

static void find_awaited(struct crew *crew) {
    struct crew_member *members = crew->members.items, *end = members + crew->members.count;
    const struct crew_member *parent = NULL;
    for (const struct crew_member *member = members; member < end; member++)
        if (member->duty == DUTY_WORKING && member->first &&
            (!parent || member->life > parent->life))
            parent = member;
    if (!parent || is_launcher_name(text_of(crew->query->profile, parent->thread->name)))
        return;
    for (struct crew_member *member = members; member < end; member++)
        if (member->duty <= DUTY_OVERSEEING && member->thread->pid != parent->thread->pid &&
            parent->seconds[ACTIVITY_CHILD] >= AWAITED_SHARE * member->life)
            member->duty = DUTY_AWAITED;
}

struct span {
    double start, end;
};

static int by_start(const void *left, const void *right) {
    const struct span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void find_time_alone(struct crew *crew) {
    struct crew_member *members = crew->members.items, *end = members + crew->members.count;
    AUTO_FREE struct span *spans = allocate(crew->members.count, sizeof *spans);
    size_t count = 0, joined = 0;
    for (const struct crew_member *member = members; member < end; member++)
        if (member->duty == DUTY_WORKING)
            spans[count++] = (struct span){member->thread->start, member->thread->end};
    qsort(spans, count, sizeof *spans, by_start);
    for (size_t i = 0; i < count; i++)
        if (joined && spans[i].start <= spans[joined - 1].end)
            spans[joined - 1].end = fmax(spans[joined - 1].end, spans[i].end);
        else
            spans[joined++] = spans[i];
    for (struct crew_member *member = members; member < end; member++) {
        const struct thread *thread = member->thread;
        if (member->duty != DUTY_OVERSEEING)
            continue;
        member->alone = member->life;
        for (size_t i = 0; i < joined && spans[i].start < thread->end; i++)
            member->alone -=
                fmax(fmin(spans[i].end, thread->end) - fmax(spans[i].start, thread->start), 0);
    }
}

void crew_read(struct crew *crew, const uint32_t *series, size_t series_count) {
    bool asked_for = crew->query->selection->threads.ranges.count;
    crew->members.count = 0;
    for (size_t i = 0; i < series_count; i++) {
        bool serves;
        struct crew_member member = read_member(crew, series[i], &serves);
        member.duty = serves && !asked_for && series_count > 1 ? DUTY_HELPING : DUTY_WORKING;
        VECTOR_PUSH(crew->members, member);
    }
    if (asked_for || series_count < 2)
        return;
    find_idle(crew);
    ensure_worker(crew);
    find_awaited(crew);
    find_time_alone(crew);
}
