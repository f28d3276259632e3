#include "analysis/selection.h"

const char *const statistic_names[] = {"default", "mean", "max", "min", "sum", NULL};
const char *const grouping_names[] = {"function", "line",  "file",   "class",  "module",
                                      "timer",    "stage", "thread", "caller", NULL};

void selection_free(struct selection *selection) {
    for (size_t i = 0; i < selection->under.count; i++)
        pattern_free(selection->under.items[i]);
    for (size_t i = 0; i < selection->excluded.count; i++)
        pattern_free(selection->excluded.items[i]);
    VECTOR_FREE(selection->under);
    VECTOR_FREE(selection->excluded);
    number_list_free(&selection->ranks);
    number_list_free(&selection->threads);
}
