#include "rundir/tables/instruction_mix.h"

#include "model/instruction_mix.h"

void instruction_mix_note(struct time_entry_list *list, struct stacks *stacks,
                          const struct arena_tally *tally, uint32_t thread, uint32_t node) {
    uint32_t kind = tally->samples ? stacks_instruction(stacks, tally, node) : NO_ID;
    if (kind != NO_ID && thread != NO_ID)
        VECTOR_PUSH(list->entries, (struct time_entry){kind, thread, node, (double)tally->samples});
}

// Most nodes have one entry, so a map is only for those that have had one already.
static void join_equal_entries(struct time_entry_list *list, size_t nodes) {
    struct time_entry *entries = list->entries.items;
    AUTO_FREE uint32_t *first_at = allocate(nodes, sizeof *first_at); // plus one
    AUTO(id_map_free) struct id_map places = {0};
    AUTO(id_map_free) struct id_map later = {0};
    uint32_t kept = 0;
    for (size_t i = 0; i < list->entries.count; i++) {
        struct time_entry entry = entries[i];
        first_at[entry.node] = first_at[entry.node] ?: kept + 1;
        uint32_t id = first_at[entry.node] - 1;
        if (id < kept && (entries[id].thread != entry.thread || entries[id].bin != entry.bin)) {
            uint32_t place =
                id_map_intern(&places, id_pair(entry.thread, entry.node), (uint32_t)places.count);
            id = id_map_intern(&later, id_pair(place, entry.bin), kept);
        }
        if (id == kept)
            entries[kept++] = entry;
        else
            entries[id].us += entry.us;
    }
    list->entries.count = kept;
}

void instruction_mix_end_image(struct time_entry_list *list, struct profile *profile, uint32_t rank,
                               const struct table *table) {
    if (list->entries.count)
        join_equal_entries(list, table->nodes.count);
    for (size_t i = 0; i < list->entries.count; i++) {
        struct time_entry entry = list->entries.items[i];
        struct sampled_instructions record = {entry.us, entry.thread, entry.node, entry.bin};
        extras_add(profile, &instruction_mix_kind, rank, &record, 1);
    }
    VECTOR_FREE(list->entries);
}
