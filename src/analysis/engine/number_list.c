#include "analysis/engine/number_list.h"

#include "base/buffer.h"

#include <ctype.h>

static bool parse_number(const char **text, uint32_t *number) {
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    *text = end;
    *number = (uint32_t)value;
    return value < UINT32_MAX;
}

static bool parse_range(const char **text, struct number_range *range) {
    if (!parse_number(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return parse_number(text, &range->last) && range->last >= range->first;
}

bool number_list_parse(struct number_list *list, const char *text, struct error *error) {
    for (const char *next = text;; next++) {
        struct number_range range;
        while (*next == ' ')
            next++;
        if (!parse_range(&next, &range) || (*next && *next != ','))
            return fail(error, "'%s' is not a list of numbers such as 0,2,8-15", text);
        VECTOR_PUSH(list->ranges, range);
        if (!*next)
            return true;
    }
}

void number_list_add(struct number_list *list, uint32_t number) {
    VECTOR_PUSH(list->ranges, (struct number_range){number, number});
}

bool number_list_has(const struct number_list *list, uint32_t number) {
    for (size_t i = 0; i < list->ranges.count; i++)
        if (number >= list->ranges.items[i].first && number <= list->ranges.items[i].last)
            return true;
    return false;
}

static int by_first(const void *left, const void *right) {
    const struct number_range *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

char *number_list_text(struct number_list *list) {
    struct buffer text = {0};
    const struct number_range *ranges = list->ranges.items;
    if (list->ranges.count)
        qsort(list->ranges.items, list->ranges.count, sizeof *ranges, by_first);
    for (size_t i = 0; i < list->ranges.count;) {
        struct number_range joined = ranges[i++];
        for (; i < list->ranges.count && ranges[i].first <= (uint64_t)joined.last + 1; i++)
            if (ranges[i].last > joined.last)
                joined.last = ranges[i].last;
        buffer_printf(&text, "%s%u", text.size ? "," : "", joined.first);
        if (joined.last > joined.first)
            buffer_printf(&text, "-%u", joined.last);
    }
    return buffer_take(&text);
}

void number_list_free(struct number_list *list) {
    VECTOR_FREE(list->ranges);
}
