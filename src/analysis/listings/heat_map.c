#include "analysis/listings/heat_map.h"

#include "analysis/engine/groups.h"
#include "analysis/engine/mpi_entries.h"
#include "analysis/engine/reader_pass.h"

// By the largest self on any rank, so that what is hot on one rank of many is not lost.
static size_t choose_rows(const struct query *query, const struct plan *plan, size_t group_count,
                          uint32_t chosen[HEAT_ROWS]) {
    AUTO(column_spread_free)
    struct column_spread spread = spread_of_column(query, plan, query_column(query, query->metric));
    AUTO_FREE double *most = allocate(group_count, sizeof *most);
    for (size_t i = 0; i < group_count; i++)
        most[i] = spread_of_self(&spread, i).max;
    size_t count = 0;
    for (; count < HEAT_ROWS; count++) {
        uint32_t best = NO_ID;
        for (uint32_t i = 0; i < group_count; i++)
            if (most[i] > (best == NO_ID ? 0 : most[best]))
                best = i;
        if (best == NO_ID)
            break;
        chosen[count] = best;
        most[best] = 0;
    }
    return count;
}

// For each rank, the selves of the chosen rows and then the whole. The caller frees them.
static double *read_chosen(const struct query *query, const struct plan *plan,
                           const uint32_t *chosen, size_t count) {
    AUTO_FREE uint32_t *place = allocate(plan->row_count, sizeof *place); // from 1
    for (uint32_t row = 0; row < count; row++)
        place[chosen[row]] = row + 1;
    AUTO(plan_free) struct plan narrow;
    plan_start(&narrow, query);
    narrow.row_count = count;
    for (size_t i = 0; i < query->table->nodes.count; i++) {
        if (plan->self_row[i] != NO_ID)
            narrow.self_row[i] = place[plan->self_row[i]] - 1;
        if (plan->calls_row[i] != NO_ID)
            narrow.calls_row[i] = place[plan->calls_row[i]] - 1;
    }
    AUTO(rank_reader_close) struct rank_reader reader;
    rank_reader_open(&reader, query, &narrow, query_column(query, query->metric));
    return reader_pass_each_rank(&reader);
}

struct heat_map *heat_map_of(const struct query *query, struct listing *texts) {
    struct heat_map *map = allocate(1, sizeof *map);
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    uint32_t chosen[HEAT_ROWS];
    groups_assign(&groups, query, false, texts);
    groups_end_at_mpi(&groups, query);
    plan_by_steps(&plan, query, groups.of_node, groups.labels.count);
    map->row_count = choose_rows(query, &plan, groups.labels.count, chosen);
    for (size_t row = 0; row < map->row_count; row++)
        map->rows[row].label = groups.labels.items[chosen[row]];

    const struct query_rank *ranks = query->ranks.items;
    size_t count = query->ranks.count, per_bin = (count + HEAT_BINS - 1) / HEAT_BINS;
    AUTO_FREE double *selves = read_chosen(query, &plan, chosen, map->row_count);
    for (size_t first = 0; first < count; first += per_bin, map->bin_count++) {
        size_t end = first + per_bin < count ? first + per_bin : count;
        map->bins[map->bin_count] =
            (struct number_range){ranks[first].rank->number, ranks[end - 1].rank->number};
        for (size_t i = first; i < end; i++)
            for (size_t row = 0; row < map->row_count; row++)
                map->rows[row].values[map->bin_count] +=
                    selves[i * (map->row_count + 1) + row] / (double)(end - first);
    }
    return map;
}
