#include "rundir/facts/rank_list.h"

#include "base/text.h"

void rank_list_add(struct rank_list *list, uint32_t first, uint32_t last) {
    if (list->count && first == list->latest)
        return;
    size_t count = (size_t)(last - first) + 1;
    if (list->count && !list->unnamed && first == list->latest + 1) {
        list->ranges[list->range_count - 1].last = last;
    } else if (list->range_count < RANK_LIST_RANGES) {
        list->ranges[list->range_count].first = first;
        list->ranges[list->range_count++].last = last;
    } else {
        list->unnamed += count;
    }
    list->count += count;
    list->latest = last;
}

void rank_list_write(const struct rank_list *list, struct buffer *text) {
    buffer_printf(text, "rank%s", plural((double)list->count));
    for (size_t i = 0; i < list->range_count; i++) {
        buffer_printf(text, "%s %u", i ? "," : "", list->ranges[i].first);
        if (list->ranges[i].last != list->ranges[i].first)
            buffer_printf(text, "-%u", list->ranges[i].last);
    }
    if (list->unnamed)
        buffer_printf(text, " and %zu more", list->unnamed);
}
