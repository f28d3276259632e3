#include "analysis/engine/selection.h"

#include "base/quantity.h"
#include "base/text.h"

#include <string.h>

const char *const statistic_names[] = {"default", "mean", "max", "min", "sum", NULL};
const char *const grouping_names[] = {"function", "line",  "file",   "class",  "module",
                                      "timer",    "stage", "thread", "caller", "activity",
                                      "process",  "rank",  NULL};

bool selection_splits_ranks(const struct selection *selection) {
    return selection->threads.ranges.count || selection->under.count || selection->excluded.count;
}

// The caller frees it.
static char *numbers_of(const struct number_list *list) {
    AUTO(number_list_free) struct number_list sorted = {0};
    for (size_t i = 0; i < list->ranges.count; i++)
        VECTOR_PUSH(sorted.ranges, list->ranges.items[i]);
    return number_list_text(&sorted);
}

static void add_numbers(struct buffer *words, const char *noun, const struct number_list *list) {
    if (!list->ranges.count)
        return;
    AUTO_FREE char *numbers = numbers_of(list);
    text_add_item(words, noun);
    buffer_printf(words, "%s %s", strpbrk(numbers, ",-") ? "s" : "", numbers);
}

static void add_pattern(struct buffer *words, const char *lead, const struct pattern *pattern) {
    AUTO_FREE char *text = text_printable(pattern_text(pattern));
    text_add_item(words, lead);
    buffer_printf(words, " '%s'", text);
}

static void add_moment(struct buffer *words, const char *lead, const char *moment) {
    if (!moment)
        return;
    AUTO_FREE char *text = text_printable(moment);
    text_add_item(words, lead);
    buffer_printf(words, " %s", text);
}

char *selection_in_words(const struct selection *selection, size_t run_ranks) {
    struct buffer words = {0};
    add_numbers(&words, "rank", &selection->ranks);
    if (words.size && run_ranks)
        buffer_printf(&words, " of %s", in_count((double)run_ranks).text);
    add_numbers(&words, "thread", &selection->threads);
    for (size_t i = 0; i < selection->under.count; i++)
        add_pattern(&words, "under", selection->under.items[i]);
    for (size_t i = 0; i < selection->excluded.count; i++)
        add_pattern(&words, "excluding", selection->excluded.items[i]);
    add_moment(&words, "from", selection->from);
    add_moment(&words, "until", selection->until);
    return words.data;
}

static void add_option(struct buffer *options, const char *name, const char *value) {
    if (!value || !*value)
        return;
    AUTO_FREE char *word = text_shell_word(value);
    buffer_printf(options, " --%s %s", name, word);
}

char *selection_as_options(const struct selection *selection) {
    struct buffer options = {0};
    AUTO_FREE char *ranks = numbers_of(&selection->ranks);
    AUTO_FREE char *threads = numbers_of(&selection->threads);
    add_option(&options, "rank", ranks);
    add_option(&options, "thread", threads);
    for (size_t i = 0; i < selection->under.count; i++)
        add_option(&options, "under", pattern_text(selection->under.items[i]));
    for (size_t i = 0; i < selection->excluded.count; i++)
        add_option(&options, "exclude", pattern_text(selection->excluded.items[i]));
    add_option(&options, "from", selection->from);
    add_option(&options, "until", selection->until);
    return buffer_take(&options);
}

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
