#include "analysis/listings/heat_map.h"

#include "analysis/engine/groups.h"
#include "analysis/engine/mpi_entries.h"
#include "analysis/engine/spread.h"

// By the largest self on any rank, so that what is hot on one rank of many is not lost.
static size_t choose_rows(const struct query *query, const struct plan *plan, size_t group_count,
                          uint32_t chosen[HEAT_ROWS]) {
    AUTO(column_spread_free)
    struct column_spread spread = spread_of_column(query, plan, query_column(query, query->metric));
    size_t count = 0;
    for (; count < HEAT_ROWS; count++) {
        uint32_t best = NO_ID;
        for (uint32_t i = 0; i < group_count; i++)
            if (spread.self[i].max > (best == NO_ID ? 0 : spread.self[best].max))
                best = i;
        if (best == NO_ID)
            break;
        chosen[count] = best;
        spread.self[best].max = 0;
    }
    return count;
}

struct heat_map *heat_map_of(const struct query *query, struct listing *texts) {
    struct heat_map *map = allocate(1, sizeof *map);
    AUTO(groups_free) struct groups groups;
    AUTO(plan_free) struct plan plan;
    AUTO(rank_reader_close) struct rank_reader reader;
    uint32_t chosen[HEAT_ROWS];
    groups_assign(&groups, query, false, texts);
    groups_end_at_mpi(&groups, query);
    plan_by_steps(&plan, query, groups.of_node, groups.labels.count);
    map->row_count = choose_rows(query, &plan, groups.labels.count, chosen);
    for (size_t row = 0; row < map->row_count; row++)
        map->rows[row].label = groups.labels.items[chosen[row]];

    const struct query_rank *ranks = query->ranks.items;
    size_t count = query->ranks.count, per_bin = (count + HEAT_BINS - 1) / HEAT_BINS;
    rank_reader_open(&reader, query, &plan, query_column(query, query->metric));
    for (size_t first = 0; first < count; first += per_bin, map->bin_count++) {
        size_t end = first + per_bin < count ? first + per_bin : count;
        map->bins[map->bin_count] =
            (struct number_range){ranks[first].rank->number, ranks[end - 1].rank->number};
        for (size_t i = first; i < end; i++) {
            rank_reader_read(&reader, ranks[i].series.items, ranks[i].series.count);
            for (size_t row = 0; row < map->row_count; row++)
                map->rows[row].values[map->bin_count] +=
                    reader.self[chosen[row]] / (double)(end - first);
        }
    }
    return map;
}
