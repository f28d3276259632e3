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

// A range may reach past what the run has, as 0-3 does of two ranks.
static void add_present(struct buffer *words, const struct selection *selection,
                        const struct profile *run) {
    AUTO(number_list_free) struct number_list ranks = {0};
    for (size_t i = 0; i < run->ranks.count; i++)
        if (number_list_has(&selection->ranks, run->ranks.items[i].number))
            number_list_add(&ranks, run->ranks.items[i].number);
    add_numbers(words, "rank", &ranks);
    if (ranks.ranges.count)
        buffer_printf(words, " of %s", in_count((double)run->ranks.count).text);

    AUTO(number_list_free) struct number_list threads = {0};
    for (size_t i = 0; i < run->threads.count; i++)
        if (number_list_has(&selection->threads, run->threads.items[i].number))
            number_list_add(&threads, run->threads.items[i].number);
    add_numbers(words, "thread", &threads);
}

char *selection_in_words(const struct selection *selection, const struct profile *run) {
    struct buffer words = {0};
    if (run) {
        add_present(&words, selection, run);
    } else {
        add_numbers(&words, "rank", &selection->ranks);
        add_numbers(&words, "thread", &selection->threads);
    }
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
