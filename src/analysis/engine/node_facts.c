#include "analysis/engine/node_facts.h"

const void *node_facts(const struct query *query, node_fact_finder *finder) {
    struct table *table = (struct table *)query->table;
    uint64_t key = 2 * (uint64_t)(uintptr_t)finder + is_of_heap(query_metric(query)->meaning);
    for (size_t i = 0; i < table->facts.count; i++)
        if (table->facts.items[i].key == key && table->facts.items[i].count == table->nodes.count)
            return table->facts.items[i].items;
    void *items = finder(query);
    VECTOR_PUSH(table->facts, (struct node_facts){key, table->nodes.count, items});
    return items;
}
