#include "formats/margin.h"

#include "base/text.h"
#include "base/words.h"

#include <ctype.h>

#define CHANNEL "]<std" // in Open MPI's "[1,0]<stdout>:", or from version 5 "[job@1,0]<stdout>: "

enum {
    MOST_RANK_DIGITS = 8
};

// Open MPI's tag, Slurm's " 0: " or Hydra's "[0] ".
static bool is_rank(const char *sample, const char *start, const char *end) {
    bool bracketed = start > sample && start[-1] == '[';
    const char *label = start - bracketed;
    return text_starts_with(end, CHANNEL) ||
           ((label == sample || is_blank(label[-1]) || label[-1] == '>') &&
            text_starts_with(end, bracketed ? "] " : ": "));
}

static struct margin margin_before(const char *line, const char *end) {
    struct margin margin = {0};
    if ((size_t)(end - line) < sizeof margin.sample)
        memcpy(margin.sample, line, (size_t)(end - line));
    unsigned field = 1;
    for (const char *next = margin.sample; (next = strpbrk(next, DIGITS)); field++) {
        const char *start = next;
        next += strspn(next, DIGITS);
        if (is_rank(margin.sample, start, next))
            margin.rank_field = field;
    }
    return margin;
}

// NULL if the text does not start with the margin. Numbers vary in width, and in their padding.
static const char *past_margin(const struct margin *margin, const char *text, int *rank) {
    const char *sample = margin->sample;
    for (unsigned field = 1; *skip_blanks(sample);) {
        uint64_t number, ignored;
        if (take_integer(&sample, &ignored)) {
            const char *digits = skip_blanks(text);
            if (!take_integer(&text, &number))
                return NULL;
            if (field++ == margin->rank_field && text - digits <= MOST_RANK_DIGITS)
                *rank = (int)number;
        } else if (*sample == *text ||
                   (isalpha((unsigned char)*sample) && isalpha((unsigned char)*text))) {
            sample++, text++;
        } else {
            return NULL;
        }
    }
    // Editors and mail programs trim the last blanks, but "12:" alone does not label "12:30".
    if (margin->rank_field && *sample && *text && !is_blank(*text))
        return NULL;
    while (*sample && is_blank(*text))
        sample++, text++;
    return text;
}

void margin_strip(const struct margin *margin, struct line *line) {
    int rank = -1;
    const char *rest = past_margin(margin, line->text, &rank);
    if (!rest)
        return;
    line->size -= (size_t)(rest - line->text);
    line->text += rest - line->text;
    line->rank = rank;
}

static size_t count_with(const struct margin *margin, const struct line *lines, size_t count) {
    size_t marked = 0;
    for (size_t i = 0; i < count; i++)
        marked += past_margin(margin, lines[i].text, &(int){0}) != NULL;
    return marked;
}

void margin_at_landmark(struct margin *margin, const struct line *lines, size_t count,
                        const struct landmark *landmark) {
    for (size_t i = 0; i < count; i++) {
        const char *start = landmark->find ? landmark->find(lines[i].text) : NULL;
        for (size_t j = 0; !start && j < COUNT_OF(landmark->texts) && landmark->texts[j]; j++)
            start = strstr(lines[i].text, landmark->texts[j]);
        if (!start)
            continue;
        *margin = margin_before(lines[i].text, start);
        // What no other line has is the start of a sentence, or another program's unfinished line.
        if (count_with(margin, lines, count) < 2)
            *margin = (struct margin){0};
        return;
    }
}

// In a shape, 9 stands for a number. NULL if the text does not start with it.
static const char *past_shape(const char *text, const char *shape) {
    for (; *shape; shape++) {
        size_t size = *shape == '9' ? strspn(text, DIGITS) : *shape == *text;
        if (!size)
            return NULL;
        text += size;
    }
    return text;
}

static const char *past_open_mpi_tag(const char *text) {
    const char *comma = *text == '[' ? memchr(text, ',', strnlen(text, 200)) : NULL;
    const char *channel = comma ? past_shape(comma, ",9" CHANNEL) : NULL;
    const char *rest =
        channel ? past_shape(channel, "out>:") ?: past_shape(channel, "err>:") : NULL;
    return rest && memchr(text, '@', (size_t)(comma - text)) && *rest == ' ' ? rest + 1 : rest;
}

static const char *past_quote_or_stamp(const char *text) {
    static const char *const shapes[] = {"> ",
                                         ">",
                                         "9-9-9T9:9:9.9Z ",
                                         "9-9-9T9:9:9Z ",
                                         "9:9:9 ",
                                         "[9:9:9] ",
                                         "9-9-9 9:9:9 ",
                                         "[9-9-9T9:9:9.9Z] ",
                                         "[9-9-9 9:9:9] "};
    const char *rest = NULL;
    for (size_t i = 0; !rest && i < COUNT_OF(shapes); i++)
        rest = past_shape(text, shapes[i]);
    return rest;
}

// A launcher's label comes last, as it was put there first.
static const char *past_known_margins(const char *text) {
    const char *sign = skip_blanks(text);
    while (is_digit(*sign))
        sign++;
    if (*sign != '>' && *sign != '[' && *sign != ':' && *sign != '-')
        return text; // as for nearly every line
    for (const char *rest; (rest = past_quote_or_stamp(skip_blanks(text)));)
        text = rest;
    const char *label = skip_blanks(text);
    return past_open_mpi_tag(label) ?: past_shape(label, "9: ") ?: past_shape(label, "[9] ") ?: text;
}

// Blanks do no harm, but in some formats a tab has a meaning.
static struct margin indentation(const struct line *lines, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (lines[i].size && lines[i].text[0] != '\t')
            return (struct margin){0};
    return (struct margin){.sample = "\t"};
}

struct margin margin_in_common(const struct line *lines, size_t count) {
    // A batch system's lines around the data neither give the sample nor count.
    VECTOR(const struct line *) marked = {0};
    for (size_t i = 0; i < count; i++)
        if (past_known_margins(lines[i].text) != lines[i].text)
            VECTOR_PUSH(marked, &lines[i]);
    if (!marked.count)
        return indentation(lines, count);
    const struct line *first = marked.items[0], *last = marked.items[marked.count - 1];
    const char *middle = marked.items[marked.count / 2]->text;
    VECTOR_FREE(marked);
    struct margin margin = margin_before(middle, past_known_margins(middle));
    size_t with = count_with(&margin, lines, count), filled = 0;
    for (const struct line *line = first; line <= last; line++)
        filled += line->size > 0;
    bool is_common = 2 * with > filled && (with > 10 || 4 * with >= count);
    return is_common || strstr(margin.sample, CHANNEL) ? margin : (struct margin){0};
}
