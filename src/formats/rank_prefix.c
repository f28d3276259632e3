#include "formats/rank_prefix.h"

#include "formats/words.h"

enum {
    MOST_DIGITS = 8,
    LONGEST_TAG = 200
};

// These return what follows, or NULL; and take NULL.

static const char *past_number(const char *text, int *rank) {
    if (!text)
        return NULL;
    int number = 0;
    const char *next = text;
    for (; is_digit(*next) && next - text < MOST_DIGITS; next++)
        number = 10 * number + (*next - '0');
    if (next == text || is_digit(*next))
        return NULL;
    *rank = number;
    return next;
}

static inline const char *past(const char *text, const char *word) {
    return text && !strncmp(text, word, strlen(word)) ? text + strlen(word) : NULL;
}

// An editor may have trimmed the blank from an empty line.
static const char *past_blank(const char *text) {
    return text && !*text ? text : past(text, " ");
}

static const char *past_tag(const char *text, int *rank) {
    const char *comma = *text == '[' ? memchr(text, ',', strnlen(text, LONGEST_TAG)) : NULL;
    const char *channel = past(past_number(past(comma, ","), rank), "]<std");
    const char *rest = past(channel, "out>:") ?: past(channel, "err>:");
    bool has_blank = rest && memchr(text, '@', (size_t)(comma - text)) && *rest == ' ';
    return has_blank ? rest + 1 : rest;
}

static const char *past_prefix(enum rank_prefix prefix, const char *text, int *rank) {
    switch (prefix) {
    case PREFIX_OPEN_MPI:
        return past_tag(text, rank);
    case PREFIX_SLURM:
        while (*text == ' ')
            text++;
        return past_blank(past(past_number(text, rank), ":"));
    case PREFIX_HYDRA:
        return past_blank(past(past_number(past(text, "["), rank), "]"));
    default:
        return NULL;
    }
}

enum rank_prefix rank_prefix_of(const struct line *lines, size_t count) {
    for (enum rank_prefix prefix = PREFIX_OPEN_MPI; prefix <= PREFIX_HYDRA; prefix++) {
        // Between the first and the last, so that a batch system's lines around do not count.
        size_t marked = 0, between = 0, unmarked = 0;
        for (size_t i = 0; i < count; i++) {
            int rank;
            if (past_prefix(prefix, lines[i].text, &rank)) {
                between += marked++ ? unmarked : 0;
                unmarked = 0;
            } else {
                unmarked += lines[i].size > 0;
            }
        }
        bool is_common = marked > between && (marked > 10 || 4 * marked >= count);
        if (marked && (prefix == PREFIX_OPEN_MPI || is_common))
            return prefix;
    }
    return PREFIX_NONE;
}

void rank_prefix_strip(enum rank_prefix prefix, struct line *line) {
    int rank;
    const char *rest = past_prefix(prefix, line->text, &rank);
    if (!rest)
        return;
    line->size -= (size_t)(rest - line->text);
    line->text += rest - line->text;
    line->rank = rank;
}
