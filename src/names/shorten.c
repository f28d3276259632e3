// Makes a name fit, giving up what says least first.
#include "base/text.h"
#include "base/vector.h"
#include "names/names.h"
#include "names/token.h"

#include <string.h>

#define ELLIPSIS "…"
#define NARROWEST_PAIR 6 // "C…::m…"
#define WIDEST_FORM 250  // about what a window holds

struct cut {
    size_t bytes, columns;
};

static struct cut after_character(const char *text, struct cut cut) {
    const char *next = text + cut.bytes;
    uint32_t character;
    size_t size = text_decode(next, &character);
    char alone[8] = "?";
    memcpy(alone, next, size);
    return (struct cut){cut.bytes + (size ? size : 1), cut.columns + text_width(alone)};
}

// Keeps the start and the end, since similar names tend to differ at one of them.
static void add_elided(struct buffer *result, const char *text, size_t width) {
    size_t whole = text_width(text);
    if (whole <= width || !width) {
        buffer_add_text(result, width ? text : "");
        return;
    }
    size_t tail_width = (width - 1) * 2 / 5, head_width = width - 1 - tail_width;
    struct cut cut = {0};
    while (text[cut.bytes] && after_character(text, cut).columns <= head_width)
        cut = after_character(text, cut);
    buffer_add(result, text, cut.bytes);
    buffer_add_text(result, ELLIPSIS);
    while (text[cut.bytes] && cut.columns + tail_width < whole)
        cut = after_character(text, cut);
    buffer_add_text(result, text + cut.bytes);
}

static char *replace_template_arguments(const char *name, const char *replacement) {
    struct buffer result = {0};
    enum name_token_kind previous = NAME_END;
    for (struct name_token token = name_token(name); token.kind != NAME_END;
         previous = token.kind, token = name_token(token.end)) {
        size_t size = (size_t)(token.end - token.start);
        if (token.kind == NAME_GROUP && *token.start == '<' && size > 3 &&
            (previous == NAME_WORD || previous == NAME_OPERATOR))
            buffer_add_text(&result, replacement);
        else
            buffer_add(&result, token.start, size);
    }
    return buffer_take(&result);
}

static char *with_empty_templates(const char *name) {
    return replace_template_arguments(name, "<" ELLIPSIS ">");
}

// The shorter part gets up to half the room, and the other one the rest.
static void add_class_and_method(struct buffer *result, const char *class_name, const char *method,
                                 size_t width) {
    size_t room = width - 2, class_width = text_width(class_name),
           method_width = text_width(method);
    size_t class_room = method_width < room - room / 2 ? room - method_width : room / 2;
    if (class_room > class_width)
        class_room = class_width;
    add_elided(result, class_name, class_room);
    buffer_add_text(result, "::");
    add_elided(result, method, room - class_room);
}

// The longest ending of the name that starts at a scope and fits, or else its last two parts.
// `method` becomes the last part, or NULL if there is only one.
static const char *inner_scopes(const char *name, size_t width, const char **method) {
    const char *kept = name;
    size_t whole = text_width(name);
    struct cut cut = {0};
    *method = NULL;
    for (struct name_token token = name_token(name); token.kind != NAME_END;
         token = name_token(token.end)) {
        if (*token.start == ' ' && token.start >= name + name_preamble(name)) {
            *method = NULL; // a sentence, not a name
            return name;
        }
        // A lambda is known by the function that holds it.
        if (token.kind != NAME_SCOPE || (*method && **method == '{'))
            continue;
        if (*method && whole > width + cut.columns)
            kept = *method;
        *method = token.end;
        while (name + cut.bytes < kept)
            cut = after_character(name, cut);
    }
    return kept;
}

static char *without_outer_scopes(const char *name, size_t width) {
    const char *method, *kept = inner_scopes(name, width, &method);
    if (text_width(kept) <= width)
        return copy_text(kept);
    AUTO_FREE char *plain = replace_template_arguments(name, "");
    return copy_text(inner_scopes(plain, width, &method));
}

// Cuts no word, so the result may still be too wide: it is then a bare class and method.
static char *without_words(const char *name, size_t width) {
    static char *(*const steps[])(const char *) = {name_without_arguments, with_empty_templates};
    char *shorter = copy_text(name);
    for (size_t i = 0; text_width(shorter) > width && i <= COUNT_OF(steps); i++) {
        char *next = i < COUNT_OF(steps) ? steps[i](shorter) : without_outer_scopes(shorter, width);
        free(shorter);
        shorter = next;
    }
    return shorter;
}

// Leaves the class in `pair`, and returns the method; NULL if there is no class.
static const char *split_pair(char *pair) {
    const char *method;
    inner_scopes(pair, 0, &method);
    if (method)
        pair[method - pair - 2] = '\0';
    return method;
}

char *name_shorten(const char *name, size_t width) {
    char *shorter = without_words(name, width);
    if (text_width(shorter) <= width)
        return shorter;
    struct buffer result = {0};
    const char *method = split_pair(shorter);
    if (method && width >= NARROWEST_PAIR)
        add_class_and_method(&result, shorter, method, width);
    else
        add_elided(&result, method ?: shorter, width);
    free(shorter);
    return buffer_take(&result);
}

char *name_forms(const char *name) {
    AUTO(buffer_free) struct buffer forms = {0};
    char *form = NULL, *result = NULL;
    for (size_t width = text_width(name); width; width = text_width(form)) {
        free(form);
        form = without_words(name, width > WIDEST_FORM ? WIDEST_FORM : width - 1);
        if (text_width(form) >= width)
            break;
        buffer_printf(&forms, "\n%s", form);
    }
    const char *method = form ? split_pair(form) : NULL;
    if (method || forms.size)
        result = format_text("%s\n%s\n%s%s", name_own_part(name), method ? form : "",
                             method ?: form, buffer_text(&forms));
    free(form);
    return result;
}
