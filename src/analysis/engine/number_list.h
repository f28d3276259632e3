// Rank or thread numbers, written like "0,2,8-15". Zero is the empty list.
#ifndef NESTPROF_ANALYSIS_ENGINE_NUMBER_LIST_H
#define NESTPROF_ANALYSIS_ENGINE_NUMBER_LIST_H

#include "base/error.h"
#include "base/vector.h"

#include <stdint.h>

struct number_range {
    uint32_t first, last;
};

struct number_list {
    VECTOR(struct number_range) ranges;
};

bool number_list_parse(struct number_list *list, const char *text, struct error *error); // adds
void number_list_add(struct number_list *list, uint32_t number);
bool number_list_has(const struct number_list *list, uint32_t number);
char *number_list_text(struct number_list *list); // sorts the list; the caller frees the text
void number_list_free(struct number_list *list);

// As a selection, the empty list chooses every number.
static inline bool number_list_admits(const struct number_list *list, uint32_t number) {
    return !list->ranges.count || number_list_has(list, number);
}

#endif
