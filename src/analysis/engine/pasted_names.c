#include "analysis/engine/pasted_names.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum {
    SHORTEST_WORD = 4
};

static bool follows(const char *start, const char *at, const char *word) {
    size_t size = strlen(word);
    return (size_t)(at - start) >= size && !memcmp(at - size, word, size);
}

// The length of a C++ operator's sign. A star is none, since `operator*` asks for all operators.
static size_t operator_sign(const char *at) {
    static const char *const signs[] = {"()", "[]", "++", "+", "^", "||", "|="};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(at, signs[i]))
            return strlen(signs[i]);
    return !strcmp(at, "|") || !strcmp(at, "|$");
}

// How many characters at `at` can only be part of a name.
static size_t name_signs(const char *start, const char *at) {
    if (follows(start, at, "operator") && operator_sign(at))
        return operator_sign(at);
    if (text_starts_with(at, "[]") &&
        (follows(start, at, "new") || follows(start, at, "delete") || !strchr(at + 2, ']')))
        return 2;
    if (text_starts_with(at, "(*)"))
        return 3;
    return *at == '{' && isalpha((unsigned char)at[1]); // as in {lambda#1}
}

struct alternative alternative_next(const char **rest) {
    const char *start = *rest, *at = start;
    for (size_t depth = 0; *at;) {
        size_t skipped = *at == '\\' && at[1] ? 2 : name_signs(start, at);
        if (*at == '|' && !skipped && !depth)
            break;
        depth += !skipped && strchr("([", *at);
        depth -= !skipped && depth && strchr(")]", *at);
        at += skipped ?: 1;
    }
    *rest = *at ? at + 1 : NULL;
    bool at_start = *start == '^', at_end = at > start && at[-1] == '$';
    return (struct alternative){start + at_start, (size_t)(at - start) - at_start - at_end,
                                at_start, at_end};
}

bool alternative_is_in(const struct alternative *alternative, const char *name) {
    size_t size = alternative->size, room = strlen(name);
    if (size > room || (alternative->at_start && alternative->at_end && size != room))
        return false;
    const char *from = alternative->at_end ? name + room - size : name;
    bool anchored = alternative->at_start || alternative->at_end;
    return memmem(from, anchored ? size : room, alternative->text, size) != NULL;
}

// Unlike the sets [aeiou], [abcd] and [sdcz].
static bool reads_as_word(const char *text, size_t size) {
    bool is_sorted = true, has_vowel = false;
    for (size_t i = 0; i < size; i++) {
        if (!islower((unsigned char)text[i]) && text[i] != ' ')
            return false;
        is_sorted &= !i || text[i - 1] < text[i];
        has_vowel |= strchr("aeiou", text[i]) != NULL;
    }
    return size >= SHORTEST_WORD && has_vowel && !is_sorted;
}

// Words in square brackets. A set of characters has no reason to name a letter twice.
static bool is_bracketed_name(const struct alternative *alternative) {
    const char *text = alternative->text;
    size_t size = alternative->size;
    if (size < 2 || text[0] != '[' || text[1] == '^' || strcspn(text + 1, "[]") != size - 2 ||
        text[size - 1] != ']')
        return false;
    for (size_t i = 1; i < size; i++)
        if (isalpha((unsigned char)text[i]) && memchr(text, text[i], i))
            return true;
    return reads_as_word(text + 1, size - 2);
}

static void add_escaped(struct buffer *regex, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (strchr("\\^$.[|()*+?{", text[i]))
            buffer_add_char(regex, '\\');
        buffer_add_char(regex, text[i]);
    }
}

static void add_alternative(struct buffer *regex, const struct alternative *alternative) {
    const char *start = alternative->text, *end = start + alternative->size;
    if (is_bracketed_name(alternative)) {
        add_escaped(regex, start, alternative->size);
        return;
    }
    for (const char *at = start; at < end;) {
        size_t signs = name_signs(start, at), size = signs ?: 1U + (*at == '\\' && at + 1 < end);
        if (signs)
            add_escaped(regex, at, size);
        else
            buffer_add(regex, at, size);
        at += size;
    }
}

char *escape_pasted_names(const char *expression) {
    struct buffer regex = {0};
    for (const char *rest = expression; rest;) {
        struct alternative alternative = alternative_next(&rest);
        buffer_add_text(&regex, alternative.at_start ? "^" : "");
        add_alternative(&regex, &alternative);
        buffer_printf(&regex, "%s%s", alternative.at_end ? "$" : "", rest ? "|" : "");
    }
    return buffer_take(&regex);
}
