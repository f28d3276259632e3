// glibc writes out each repetition, and follows every way of matching nothing by recursion: with
// anchors or in a loop, one way at a time.
#include "analysis/engine/pattern_cost.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_BRACKETS = 100,
    MOST_CHARACTERS = 50000,
    MOST_OPERATORS = 2000,
    MOST_ANCHORS = 8,    // on one way through
    MOST_EMPTY_WAYS = 4, // of a part that repeats without end
};

// With repetitions written out.
struct cost {
    double characters, operators, anchors, empty_ways;
};

static const struct cost nothing = {.empty_ways = 1}, character = {.characters = 1},
                         anchor = {.operators = 1, .anchors = 1, .empty_ways = 1};

// What stands within one pair of brackets so far.
struct level {
    struct cost alternatives; // before the latest "|"
    struct cost before, last; // a repetition would apply to `last`
    bool loops_emptily;
};

static struct cost in_sequence(struct cost a, struct cost b) {
    return (struct cost){a.characters + b.characters, a.operators + b.operators,
                         a.anchors + b.anchors, fmin(a.empty_ways * b.empty_ways, 1e9)};
}

static struct cost whole_of(const struct level *level) {
    struct cost a = level->alternatives, b = in_sequence(level->before, level->last);
    return (struct cost){a.characters + b.characters, a.operators + b.operators + 1,
                         fmax(a.anchors, b.anchors), a.empty_ways + b.empty_ways};
}

static struct level level_after(struct cost alternatives) {
    return (struct level){alternatives, nothing, nothing, false};
}

static void add(struct level *level, struct cost item) {
    level->before = in_sequence(level->before, level->last);
    level->last = item;
}

// `most` may be infinite.
static void repeat(struct level *level, double least, double most) {
    struct cost once = level->last;
    double copies = isinf(most) ? least + 1 : fmax(fmax(least, most), 1);
    level->loops_emptily = isinf(most) && once.empty_ways > MOST_EMPTY_WAYS;
    level->last = (struct cost){once.characters * copies, once.operators * copies + copies - least,
                                once.anchors * copies,
                                fmin(pow(once.empty_ways, copies) + (least == 0), 1e9)};
}

// From "{" to its last character.
static const char *take_interval(struct level *level, const char *text) {
    char *end;
    double least = (double)strtoul(text + 1, &end, 10), most = least;
    if (*end == ',')
        most = (double)strtoul(end + 1, &end, 10) ?: INFINITY;
    repeat(level, least, most);
    return *end == '}' ? end : end - 1;
}

// From "[" to its last character.
static const char *skip_set(const char *text) {
    text += 1 + (text[1] == '^');
    for (bool first = true; *text && (first || *text != ']'); text++, first = false) {
        const char closer[] = {text[1], ']', '\0'};
        if (*text == '[' && text[1] && strchr(":.=", text[1]))
            text = strstr(text + 2, closer) ? strstr(text + 2, closer) + 1 : strchr(text, 0) - 1;
    }
    return *text ? text : text - 1;
}

// Returns the step's last character.
static const char *take_step(struct level *level, const char *text) {
    if (*text == '{')
        return take_interval(level, text);
    bool escaped = *text == '\\' && text[1];
    if (strchr("*?+", *text))
        repeat(level, *text == '+', *text == '?' ? 1 : INFINITY);
    else if (*text == '|')
        *level = level_after(whole_of(level));
    else
        add(level, strchr(escaped ? "bB<>`'" : "^$", text[escaped]) ? anchor : character);
    return *text == '[' ? skip_set(text) : text + escaped;
}

static const char *excess_of(const struct level *level) {
    struct cost cost = whole_of(level);
    if (cost.characters > MOST_CHARACTERS || cost.operators > MOST_OPERATORS)
        return "with its repetitions written out, it has over 50,000 characters or 2,000 operators";
    if (cost.anchors > MOST_ANCHORS)
        return "it has over 8 anchors one after another";
    return level->loops_emptily ? "it repeats a part that can match nothing in many ways" : NULL;
}

const char *pattern_excess(const char *text) {
    struct level levels[DEEPEST_BRACKETS + 1] = {level_after((struct cost){0})}, *level = levels;
    const char *excess = NULL;
    for (; *text && !excess; text++) {
        if (*text == '\\' && text[1] >= '1' && text[1] <= '9')
            return "back-references are not supported";
        if (*text == '(' && level == levels + DEEPEST_BRACKETS)
            return "its brackets are over 100 deep";
        if (*text == '(') {
            *++level = level_after((struct cost){0});
        } else if (*text == ')' && level > levels) {
            level--;
            add(level, whole_of(level + 1));
        } else {
            text = take_step(level, text);
        }
        excess = excess_of(level);
    }
    return excess;
}
