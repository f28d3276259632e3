#include "rundir/tables/instruction_mix.h"

#include "model/instruction_mix.h"

void instruction_mix_note(struct time_entry_list *list, struct stacks *stacks,
                          const struct arena_tally *tally, uint32_t thread, uint32_t node) {
    uint32_t kind = tally->samples ? stacks_instruction(stacks, tally, node) : NO_ID;
    if (kind != NO_ID && thread != NO_ID)
        VECTOR_PUSH(list->entries, (struct time_entry){kind, thread, node, (double)tally->samples});
}

void instruction_mix_end_image(struct time_entry_list *list, struct profile *profile,
                               uint32_t rank) {
    AUTO_FREE struct sampled_instructions *records = allocate(list->entries.count, sizeof *records);
    AUTO(id_map_free) struct id_map places = {0};
    AUTO(id_map_free) struct id_map record_of = {0};
    for (size_t i = 0; i < list->entries.count; i++) {
        struct time_entry entry = list->entries.items[i];
        uint32_t place =
            id_map_intern(&places, id_pair(entry.thread, entry.node), (uint32_t)places.count);
        uint32_t id =
            id_map_intern(&record_of, id_pair(place, entry.bin), (uint32_t)record_of.count);
        records[id] = (struct sampled_instructions){records[id].samples + entry.us, entry.thread,
                                                    entry.node, entry.bin};
    }
    if (record_of.count)
        extras_add(profile, &instruction_mix_kind, rank, records, record_of.count);
    VECTOR_FREE(list->entries);
}
