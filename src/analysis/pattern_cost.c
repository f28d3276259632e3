// glibc writes out each repetition, and recurses along every run of steps that can match nothing.
#include "analysis/pattern_cost.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_BRACKETS = 100,
    MOST_CHARACTERS = 50000,
    MOST_CHOICES = 2000,
};

struct cost {
    double characters, choices; // with repetitions written out
};

struct level {
    struct cost whole, last; // `last` is the part of the whole that a repetition would apply to
};

static void add(struct level *level, struct cost item) {
    level->whole.characters += item.characters;
    level->whole.choices += item.choices;
    level->last = item;
}

static void repeat(struct level *level, double copies, double choices) {
    struct cost once = level->last;
    level->whole.characters -= once.characters;
    level->whole.choices -= once.choices;
    add(level, (struct cost){once.characters * copies, once.choices * copies + choices});
}

// From "{" to its last character.
static const char *take_interval(struct level *level, const char *text) {
    char *end;
    double least = (double)strtoul(text + 1, &end, 10), most = least;
    if (*end == ',')
        most = (double)strtoul(end + 1, &end, 10);
    if (most < least || !most)
        most = least + 1;
    repeat(level, most, most - least);
    return end - 1;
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
    if (strchr("*?+", *text)) {
        repeat(level, *text == '+' ? 2 : 1, 1);
        return text;
    }
    add(level, (struct cost){1, strchr("|^$", *text) != NULL});
    return *text == '[' ? skip_set(text) : text + (*text == '\\' && text[1]);
}

const char *pattern_excess(const char *text) {
    struct level levels[DEEPEST_BRACKETS + 1] = {0}, *level = levels;
    for (; *text; text++) {
        if (*text == '\\' && text[1] >= '1' && text[1] <= '9')
            return "back-references are not supported";
        if (*text == '(' && level == levels + DEEPEST_BRACKETS)
            return "its brackets are over 100 deep";
        if (*text == '(') {
            *++level = (struct level){.whole.choices = 1};
        } else if (*text == ')' && level > levels) {
            level--;
            add(level, level[1].whole);
        } else {
            text = take_step(level, text);
        }
        if (level->whole.characters > MOST_CHARACTERS || level->whole.choices > MOST_CHOICES)
            return "with its repetitions written out, it has over 50,000 characters or 2,000 "
                   "operators";
    }
    return NULL;
}
