// Finds the parts of a demangled name. Text that does not read as C++ is left as it is.
#include "names/names.h"

#include "base/text.h"
#include "names/token.h"

#include <stdlib.h>
#include <string.h>

struct reading {
    struct buffer name;
    const char *next;
    bool had_return_type, inside_declarator;
    bool after_name;  // an argument list could start here
    bool is_template; // only templates show their return type
};

enum progress {
    READING,
    FINISHED,
    FOREIGN
};

static const char *after_qualifiers(const char *text) {
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (text_starts_with(text, qualifiers[i]))
            text += strlen(qualifiers[i]);
    return text;
}

static void add_without_tags(struct buffer *name, const char *start, const char *end) {
    while (start < end) {
        const char *tag = memmem(start, (size_t)(end - start), "[abi:", 5);
        buffer_add(name, start, (size_t)((tag ? tag : end) - start));
        const char *tag_end = tag ? memchr(tag, ']', (size_t)(end - tag)) : NULL;
        start = tag_end ? tag_end + 1 : end;
    }
}

static void forget_return_type(struct reading *reading) {
    buffer_truncate(&reading->name, 0);
    reading->had_return_type = true;
    reading->after_name = reading->is_template = false;
}

static enum progress read_arguments(struct reading *reading) {
    const char *rest = after_qualifiers(reading->next);
    if (text_starts_with(rest, "::")) { // the function holds a lambda or a local class
        reading->next = rest;
        return READING;
    }
    if (reading->had_return_type && !reading->is_template)
        return FOREIGN;
    if (text_starts_with(rest, "._omp_") || text_starts_with(rest, ".omp_") || *rest == '@')
        buffer_add_text(&reading->name, rest);
    else if (*rest && !text_starts_with(rest, " [clone ") &&
             !(reading->inside_declarator && *rest == ')'))
        return FOREIGN;
    return FINISHED;
}

static enum progress read_round_group(struct reading *reading, struct name_token group) {
    if (reading->after_name)
        return read_arguments(reading);
    // "void (*pick<int>(int))(double)" returns a pointer to a function: the name is inside.
    if (reading->had_return_type && !reading->inside_declarator &&
        (group.start[1] == '*' || group.start[1] == '&')) {
        reading->inside_declarator = true;
        reading->next = group.start + 1 + strspn(group.start + 1, "*&");
        return READING;
    }
    return reading->had_return_type ? READING : FOREIGN; // "decltype (x) f<int>()"
}

static enum progress read_group(struct reading *reading, struct name_token group) {
    if (*group.start == '(')
        return read_round_group(reading, group);
    if (text_starts_with(group.start, "{lambda(")) {
        const char *number = name_token(group.start + strlen("{lambda")).end;
        if (number >= group.end)
            return FOREIGN;
        buffer_add_text(&reading->name, "{lambda");
        group.start = number;
    }
    add_without_tags(&reading->name, group.start, group.end);
    reading->is_template |= *group.start == '<';
    return READING;
}

static enum progress read_token(struct reading *reading) {
    struct name_token token = name_token(reading->next);
    reading->next = token.end;
    if (token.kind == NAME_END)
        return reading->had_return_type ? FOREIGN : FINISHED;
    if (token.kind == NAME_BROKEN)
        return FOREIGN;
    if (token.kind == NAME_GROUP)
        return read_group(reading, token);
    if (*token.start == ' ') {
        forget_return_type(reading);
        return READING;
    }
    add_without_tags(&reading->name, token.start, token.end);
    reading->after_name = token.kind == NAME_WORD || token.kind == NAME_OPERATOR;
    return READING;
}

char *name_without_arguments(const char *name) {
    size_t preamble = name_preamble(name);
    struct reading reading = {.next = name + preamble};
    enum progress progress = READING;
    while (progress == READING)
        progress = read_token(&reading);
    char *result = progress == FOREIGN || !reading.name.size
                       ? copy_text(name)
                       : format_text("%.*s%s", (int)preamble, name, buffer_text(&reading.name));
    buffer_free(&reading.name);
    return result;
}

char *name_scope(const char *name) {
    AUTO_FREE char *bare = name_without_arguments(name);
    const char *start = bare + name_preamble(bare), *end = start;
    for (struct name_token token = name_token(start); token.kind != NAME_END;
         token = name_token(token.end)) {
        if (token.kind == NAME_SCOPE)
            end = token.start;
        if (*token.start == ' ') { // a sentence, not a name
            end = start;
            break;
        }
    }
    return copy_bytes(start, (size_t)(end - start));
}

const char *name_own_part(const char *name) {
    AUTO_FREE char *scope = name_scope(name);
    size_t size = strlen(scope);
    bool scoped = size && text_starts_with(name, scope) && text_starts_with(name + size, "::");
    return scoped ? name + size + 2 : name;
}
