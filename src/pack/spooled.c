#include "pack/spooled.h"

#include "base/spool.h"
#include "model/store.h"
#include "pack/part.h"
#include "pack/spooled_extras.h"

enum {
    KEPT_BYTES = 16 << 20 // of each table; reading the spool again costs little
};

// In the spool, each series is one of these, its nodes, and its values.
struct heading {
    uint64_t cells, width;
};

struct spooled_table {
    const struct spool *spool;
    uint32_t taken;                     // series
    VECTOR(struct series_block) blocks; // by the part's ids
    struct table_placement placement;
    bool same_columns;
};

struct spooled {
    struct spool spool;
    struct spooled_table tables[PART_TABLES];
    struct spooled_extras extras;
};

struct spooled *spooled_new(void) {
    return allocate(1, sizeof(struct spooled));
}

void spooled_free(void *source) {
    AUTO_FREE struct spooled *spooled = source;
    for (size_t i = 0; i < PART_TABLES; i++) {
        VECTOR_FREE(spooled->tables[i].blocks);
        free(spooled->tables[i].placement.nodes);
        free(spooled->tables[i].placement.columns);
    }
    spooled_extras_free(&spooled->extras);
    spool_free(&spooled->spool);
}

static bool take_series(struct spool *spool, const struct table *table, struct series *series,
                        struct error *error) {
    const char *problem = series_problem(table, series);
    struct heading heading = {series->nodes.count, table->columns.count};
    spool_add(spool, &heading, sizeof heading);
    spool_add(spool, series->nodes.items, series->nodes.count * sizeof(uint32_t));
    spool_add(spool, series->values.items, series->values.count * sizeof(double));
    series_clear(series);
    return !problem || fail(error, "invalid profile: %s", problem);
}

bool spooled_take(struct spooled *spooled, struct profile *part, struct error *error) {
    spooled_extras_take(&spooled->extras, part);
    for (size_t i = 0; i < PART_TABLES; i++) {
        struct spooled_table *own = &spooled->tables[i];
        struct table *table = part->tables.items[i];
        uint32_t count = (uint32_t)table->series.count - own->taken;
        if (count)
            VECTOR_PUSH(own->blocks, (struct series_block){own->taken, count,
                                                           spool_size(&spooled->spool), false});
        while (own->taken < table->series.count)
            if (!take_series(&spooled->spool, table, &table->series.items[own->taken++], error))
                return false;
    }
    return true;
}

static void rearrange_columns(const struct spooled_table *own, struct series *series,
                              size_t old_width) {
    const uint32_t *columns = own->placement.columns;
    size_t width = own->placement.table->columns.count, cells = series->nodes.count;
    double *old = series->values.items, *values = allocate(cells * width, sizeof *values);
    for (size_t cell = 0; cell < cells; cell++)
        for (size_t i = 0; i < old_width; i++)
            values[cell * width + columns[i]] += old[cell * old_width + i];
    free(old);
    series->values.items = values;
    series->values.count = series->values.capacity = cells * width;
}

static bool load_series(const struct spooled_table *own, uint64_t *at, struct series *series,
                        struct error *error) {
    struct heading heading;
    if (!spool_read(own->spool, at, &heading, sizeof heading, error))
        return false;
    VECTOR_RESERVE(series->nodes, series->nodes.count = heading.cells);
    VECTOR_RESERVE(series->values, series->values.count = heading.cells * heading.width);
    uint32_t *nodes = series->nodes.items;
    if (!spool_read(own->spool, at, nodes, heading.cells * sizeof *nodes, error) ||
        !spool_read(own->spool, at, series->values.items, series->values.count * sizeof(double),
                    error))
        return false;
    for (size_t cell = 0; cell < heading.cells; cell++)
        nodes[cell] = own->placement.nodes[nodes[cell]];
    if (!own->same_columns || heading.width != own->placement.table->columns.count)
        rearrange_columns(own, series, heading.width);
    return true;
}

static bool load_block(void *source, struct table *table, struct series_block block,
                       struct error *error) {
    for (uint32_t i = 0; i < block.count; i++)
        if (!load_series(source, &block.place, &table->series.items[block.first + i], error))
            return false;
    return true;
}

void spooled_serve(struct spooled *spooled, const struct profile *part, uint32_t part_table,
                   struct table_placement placement) {
    struct spooled_table *own = &spooled->tables[part_table];
    own->spool = &spooled->spool;
    own->placement = placement;
    if (!placement.table)
        return;
    own->same_columns = true;
    for (uint32_t i = 0; i < part->tables.items[part_table]->columns.count; i++)
        own->same_columns &= placement.columns[i] == i;
    struct store *store = placement.table->store = allocate(1, sizeof *store);
    *store = (struct store){.load = load_block, .source = own, .budget = KEPT_BYTES};
    for (size_t i = 0; i < own->blocks.count; i++) {
        struct series_block block = own->blocks.items[i];
        block.first += placement.first_series;
        VECTOR_PUSH(store->blocks, block);
    }
}

static struct extra_ids placed_nodes(const struct spooled *spooled, const struct profile *part,
                                     uint32_t part_table) {
    return (struct extra_ids){spooled->tables[part_table].placement.nodes,
                              part->tables.items[part_table]->nodes.count};
}

void spooled_serve_extras(struct spooled *spooled, struct profile *profile,
                          const struct profile *part) {
    spooled_extras_serve(&spooled->extras, profile, part, placed_nodes(spooled, part, SAMPLE_TABLE),
                         placed_nodes(spooled, part, TIMER_TABLE));
}
