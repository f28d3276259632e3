#include "analysis/files/file_pass.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/addend.h"
#include "analysis/engine/rank_pass.h"

#include <math.h>

// What does not go away when another thread or rank gets quicker.
#define OWN_BUSINESS                                                                               \
    (AT_WORK | ACTIVITY_BIT(ACTIVITY_FILES) | ACTIVITY_BIT(ACTIVITY_SETUP) |                       \
     ACTIVITY_BIT(ACTIVITY_GPU))

// Where each kind of number starts among those of a rank. The pieces' times come first.
struct places {
    size_t calls, bytes, rows, users, rest, whole, whole_rest, width;
};

struct reading {
    const struct file_map *map;
    const struct query *query; // of the pass
    struct places at;
    double *of_thread; // by user
};

static double cell_value(const struct query *query, const struct series *series, size_t cell,
                         uint32_t column) {
    if (column == NO_ID)
        return 0;
    return fmax(series->values.items[cell * query->table->columns.count + column], 0);
}

static void read_samples(struct reading *reading, uint32_t id, double *numbers) {
    const struct file_map *map = reading->map;
    const struct series *series = table_values(map->wall->table, id);
    uint32_t column = query_column(map->wall, map->wall->metric);
    size_t users = map->users.entries.count;
    double busy = 0, on_files = 0;
    memset(reading->of_thread, 0, users * sizeof(double));
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        double time = addend_seconds(cell_value(map->wall, series, cell, column) *
                                     query_metric(map->wall)->scale);
        busy += ACTIVITY_BIT(map->activities[node]) & OWN_BUSINESS ? time : 0;
        if (map->sampled_user[node] != NO_ID)
            reading->of_thread[map->sampled_user[node]] += time;
        if (map->sampled_piece[node] != NO_ID)
            numbers[map->sampled_piece[node]] += time;
    }
    double *rest = numbers + reading->at.rest;
    for (size_t user = 0; user < users; user++) {
        rest[user] = fmax(rest[user], busy - reading->of_thread[user]);
        on_files += reading->of_thread[user];
    }
    numbers[reading->at.whole_rest] = fmax(numbers[reading->at.whole_rest], busy - on_files);
}

static void read_timers(const struct reading *reading, uint32_t id, double *numbers) {
    const struct query *query = reading->map->timers;
    const struct profile *profile = query->profile;
    const struct series *series = table_values(query->table, id);
    uint32_t metric = profile_metric_for(profile, MEANING_MESSAGE_BYTES);
    uint32_t time = query_column(query, query->metric);
    uint32_t bytes = table_find_column(query->table, metric, COLUMN_SELF);
    uint32_t calls =
        table_find_column(query->table, profile_metric_for(profile, MEANING_CALLS), COLUMN_CALLS);
    for (size_t cell = 0; cell < series->nodes.count; cell++) {
        uint32_t piece = reading->map->counted_piece[series->nodes.items[cell]];
        if (piece == NO_ID)
            continue;
        numbers[piece] +=
            addend_seconds(cell_value(query, series, cell, time) * query_metric(query)->scale);
        numbers[reading->at.calls + piece] += cell_value(query, series, cell, calls);
        numbers[reading->at.bytes + piece] += cell_value(query, series, cell, bytes);
    }
}

static void read_rank(void *context, const struct query_rank *rank, double *numbers) {
    struct reading *reading = context;
    const struct file_map *map = reading->map;
    memset(numbers, 0, reading->at.width * sizeof *numbers);
    for (size_t i = 0; map->wall && i < rank->series.count; i++)
        read_samples(reading, rank->series.items[i], numbers);
    if (map->timers) {
        rank = &map->timers->ranks.items[rank - reading->query->ranks.items];
        for (size_t i = 0; i < rank->series.count; i++)
            read_timers(reading, rank->series.items[i], numbers);
    }
    for (size_t piece = 0; piece < map->pieces.count; piece++) {
        uint32_t row = map->pieces.items[piece].row;
        if (row == NO_ID)
            continue;
        numbers[reading->at.rows + row] += numbers[piece];
        numbers[reading->at.users + map->rows.items[row].user] += numbers[piece];
        numbers[reading->at.whole] += numbers[piece];
    }
}

static struct key_part by_node(const struct query *query, const uint32_t *ids) {
    return (struct key_part){ids, query ? query->table->nodes.count * sizeof *ids : 0};
}

struct file_sums file_sums_of(const struct file_map *map) {
    size_t pieces = map->pieces.count, users = map->users.entries.count;
    struct places at = {.calls = pieces, .bytes = 2 * pieces, .rows = 3 * pieces};
    at.users = at.rows + map->rows.count;
    at.rest = at.users + users;
    at.whole = at.rest + users;
    at.whole_rest = at.whole + 1;
    at.width = at.whole_rest + 1;
    AUTO_FREE double *of_thread = allocate(users, sizeof *of_thread);
    struct reading reading = {map, map->wall ?: map->timers, at, of_thread};
    struct spread *all = rank_pass_spreads(
        &(struct rank_pass){.query = reading.query,
                            .name = "files",
                            .parts = {by_node(map->wall, map->sampled_piece),
                                      by_node(map->wall, map->sampled_user),
                                      by_node(map->timers, map->counted_piece),
                                      {map->pieces.items, pieces * sizeof *map->pieces.items},
                                      {map->rows.items, map->rows.count * sizeof *map->rows.items}},
                            .width = at.width,
                            .read = read_rank,
                            .context = &reading});
    return (struct file_sums){
        all,           all + at.calls, all + at.bytes,     all + at.rows, all + at.users,
        all + at.rest, all + at.whole, all + at.whole_rest};
}

void file_sums_free(struct file_sums *sums) {
    free(sums->piece_time);
}
