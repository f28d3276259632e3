#include "model/summaries.h"

#include <string.h>

const double *summaries_find(struct summaries *summaries, uint64_t key, size_t count) {
    for (size_t i = 0; i < summaries->list.count; i++) {
        struct summary *summary = &summaries->list.items[i];
        if (summary->key != key)
            continue;
        if (!summary->numbers)
            summaries->load(summaries->source, i, summary);
        return summary->count == count ? summary->numbers : NULL;
    }
    return NULL;
}

void summaries_add(struct summaries *summaries, struct summary summary) {
    double *copy = reallocate(NULL, summary.count, sizeof *copy);
    summary.numbers = memcpy(copy, summary.numbers, summary.count * sizeof *copy);
    VECTOR_PUSH(summaries->list, summary);
    summaries->added += summary.count;
}

void summaries_clear(struct summaries *summaries) {
    for (size_t i = 0; i < summaries->list.count; i++)
        free(summaries->list.items[i].numbers);
    VECTOR_FREE(summaries->list);
    *summaries = (struct summaries){0};
}
