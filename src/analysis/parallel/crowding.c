#include "analysis/parallel/crowding.h"

#include "analysis/engine/addend.h"
#include "analysis/engine/rank_pass.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

#define OURS_ALONE 0.85 // of the cores' time: then little of the waiting can be for others
#define MOSTLY_OURS 0.7
#define CLEAR_EXCESS 0.05

// What a rank's working threads ask of their cores. A pass gives it as plain numbers.
struct demand {
    double threads, wall;
    double cores, first_core, last_core, host_cores, bound_apart;
    double running, queued, spinning; // seconds, summed over the threads
    double idle_spinning;             // seconds, of the threads that do no work
    double longest_work;              // seconds, of the thread with the most
};

struct surveying {
    struct crew crew;
    uint8_t *states; // by node
};

static bool same_cores(const struct thread *a, const struct thread *b) {
    return a->allowed_cores == b->allowed_cores && a->first_core == b->first_core &&
           a->last_core == b->last_core;
}

// Only the ends and the size of a thread's mask are known, so the union is an upper bound.
static void add_cores(struct demand *demand, const struct thread *thread, struct id_map *masks) {
    uint32_t known = (uint32_t)masks->count;
    if (id_map_intern(masks, id_pair(thread->first_core, thread->last_core), known) != known)
        return;
    demand->first_core = known ? fmin(demand->first_core, thread->first_core) : thread->first_core;
    demand->last_core = fmax(demand->last_core, thread->last_core);
    demand->cores =
        fmin(demand->cores + thread->allowed_cores, demand->last_core - demand->first_core + 1);
    demand->host_cores = fmax(demand->host_cores, thread->host_cores);
}

static void add_times(struct demand *demand, const struct surveying *surveying, uint32_t id) {
    const struct query *query = surveying->crew.query;
    const struct series *series = table_values(query->table, id);
    uint32_t column = query_column(query, query->metric);
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        double seconds = addend_seconds(query_cell(query, series, cell, column));
        if (surveying->states[node] == STATE_CORE) {
            demand->queued += seconds;
        } else if (state_is_on_cpu(surveying->states[node])) {
            demand->running += seconds;
            if (ACTIVITY_BIT(surveying->crew.activities[node]) & FOR_THREADS)
                demand->spinning += seconds;
        }
    }
}

static void read_demand(void *context, const struct query_rank *rank, double *numbers) {
    struct surveying *surveying = context;
    struct crew *crew = &surveying->crew;
    crew_read(crew, rank->series.items, rank->series.count);
    struct working_threads working = working_threads(crew, rank->rank);
    struct demand demand = {.threads = working.count, .wall = working.wall};
    AUTO(id_map_free) struct id_map masks = {0};
    const struct thread *first = NULL;
    double work = 0;
    for (size_t i = 0; i < crew->members.count; i++) {
        const struct crew_member *member = &crew->members.items[i];
        if (member->duty != DUTY_WORKING) {
            struct demand idle = {0};
            add_times(&idle, surveying, member->series);
            demand.idle_spinning += idle.spinning;
        }
        if (member->duty != DUTY_WORKING || !member->thread->allowed_cores)
            continue;
        first = first ?: member->thread;
        demand.bound_apart = demand.bound_apart || !same_cores(first, member->thread);
        add_cores(&demand, member->thread, &masks);
        double own_work = member_seconds(member, AT_WORK);
        add_times(&demand, surveying, member->series);
        demand.longest_work = fmax(demand.longest_work, own_work);
        work += own_work;
    }
    // Threads that follow each other in a lane add up.
    demand.longest_work = fmax(demand.longest_work, work / working.count);
    memcpy(numbers, &demand, sizeof demand);
}

static struct demand *demands_of(const struct query *query) {
    struct surveying surveying = {.states = allocate(query->table->nodes.count, 1)};
    AUTO_FREE uint8_t *of_frame = allocate(query->profile->frames.count, 1);
    for (uint32_t i = 0; i < query->profile->frames.count; i++)
        of_frame[i] = (uint8_t)state_of_frame(query->profile, i);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        surveying.states[i] = of_frame[node.frame] ?: surveying.states[node.parent];
    }
    crew_open(&surveying.crew, query);
    void *demands =
        rank_pass_each_rank(&(struct rank_pass){.query = query,
                                                .name = "demand for cores",
                                                .width = sizeof(struct demand) / sizeof(double),
                                                .read = read_demand,
                                                .context = &surveying});
    crew_close(&surveying.crew);
    free(surveying.states);
    return demands;
}

struct group {
    struct demand sum;
    const struct rank *first_rank;
    double ranks;
    uint32_t host;
};

static void join_group(struct group *group, const struct demand *demand) {
    struct demand *sum = &group->sum;
    sum->threads += demand->threads;
    sum->running += demand->running;
    sum->queued += demand->queued;
    sum->spinning += demand->spinning;
    sum->idle_spinning += demand->idle_spinning;
    sum->wall = fmax(sum->wall, demand->wall);
    sum->longest_work = fmax(sum->longest_work, demand->longest_work);
    group->ranks++;
}

// The threads that are queued behind each other are those beyond the cores' number. They are known
// to be if nothing else had the cores, or if they asked for more than the cores could ever give.
static double own_waiting(const struct demand *sum) {
    double capacity = sum->cores * sum->wall;
    bool certain = sum->running >= OURS_ALONE * capacity ||
                   sum->running + sum->queued > (1 + CLEAR_EXCESS) * capacity;
    if (!(sum->threads > sum->cores) || !certain)
        return 0;
    // With a core each, the threads would take as long as the one with the most work.
    double taken = sum->running / sum->cores;
    double needed = fmax(sum->longest_work, sum->running / sum->threads);
    return fmin(taken - needed, sum->queued / sum->cores);
}

// Where the workers need every core, a thread that spins without work takes its time from them.
static double lost_to_idlers(const struct demand *sum) {
    bool full = sum->threads >= sum->cores &&
                sum->running + sum->idle_spinning >= MOSTLY_OURS * sum->cores * sum->wall;
    return full ? fmin(sum->idle_spinning, sum->queued) / sum->cores : 0;
}

struct crowding crowding_of(const struct query *query) {
    AUTO_FREE struct demand *demands = demands_of(query);
    AUTO_FREE struct group *groups = allocate(query->ranks.count, sizeof *groups);
    AUTO_FREE double *used = allocate(query->ranks.count, sizeof *used); // cores, by host
    AUTO(dictionary_free) struct dictionary places = {0};
    AUTO(id_map_free) struct id_map hosts = {0};
    size_t count = 0;
    double queued = 0, behind_own = 0;
    for (size_t i = 0; i < query->ranks.count; i++) {
        const struct demand *demand = &demands[i];
        const struct rank *rank = query->ranks.items[i].rank;
        if (!(demand->cores >= 1))
            continue;
        const double key[] = {rank->host, demand->cores, demand->first_core, demand->last_core};
        uint32_t id = dictionary_intern(&places, key, sizeof key);
        if (id == count)
            groups[count++] = (struct group){
                *demand, rank, 1, id_map_intern(&hosts, rank->host, (uint32_t)hosts.count)};
        else
            join_group(&groups[id], demand);
        queued += demand->queued / demand->threads / (double)query->ranks.count;
    }
    for (size_t i = 0; i < count; i++)
        used[groups[i].host] += fmin(groups[i].sum.threads, groups[i].sum.cores);
    struct crowd worst = {0};
    double to_idlers = 0;
    for (const struct group *group = groups; group < groups + count; group++) {
        const struct demand *sum = &group->sum;
        // While its threads have all the cores, only those beyond the cores' number can queue.
        double behind = sum->running * fmax(sum->threads / sum->cores - 1, 0);
        behind_own += behind / sum->threads * group->ranks / (double)query->ranks.count;
        to_idlers = fmax(to_idlers, lost_to_idlers(sum));
        if (own_waiting(sum) > worst.waiting)
            worst = (struct crowd){.first_rank = group->first_rank,
                                   .ranks = group->ranks,
                                   .threads = sum->threads,
                                   .cores = sum->cores,
                                   .spare_cores = fmax(sum->host_cores - used[group->host], 0),
                                   .host_cores = sum->host_cores,
                                   .bound_apart = sum->bound_apart > 0,
                                   .waiting = own_waiting(sum),
                                   .spinning = sum->spinning / sum->cores};
    }
    return (struct crowding){worst, queued, behind_own, to_idlers};
}
