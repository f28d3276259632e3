#include "names/token.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

static bool is_letter(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '$' || (byte & 0x80);
}

static const char *after_word(const char *text) {
    while (is_letter(*text))
        text++;
    return text;
}

static bool is_operator(const char *word, const char *end) {
    return end - word == 8 && !memcmp(word, "operator", 8);
}

static const char *after_operator_sign(const char *text) {
    static const char *const signs[] = {"<=>", "<<=", ">>=", "->*", "()", "[]",    "<<",
                                        ">>",  "<=",  ">=",  "->",  "<",  "\"\" ", ">"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(text, signs[i]))
            return text + strlen(signs[i]);
    return text + strspn(text, "+-*/%^&|~!=,");
}

// NULL if the group never closes. Within round brackets "<" may be a comparison, so only the angle
// brackets outside all others count.
static const char *after_group(const char *text) {
    size_t angles = 0, others = 0;
    while (*text) {
        if (is_letter(*text)) {
            const char *end = after_word(text);
            text = is_operator(text, end) ? after_operator_sign(end) : end;
            continue;
        }
        char byte = *text++;
        if (byte == '(' || byte == '[' || byte == '{')
            others++;
        else if (others)
            others -= byte == ')' || byte == ']' || byte == '}';
        else if (byte == '-' && *text == '>')
            text++;
        else if (byte == '<')
            angles++;
        else if (byte == '>')
            angles--;
        if (!angles && !others)
            return text;
    }
    return NULL;
}

// The type that an operator converts to runs up to the argument list.
static const char *after_conversion(const char *text) {
    while (*text && (*text != '(' || text[-1] == ' ' || text[1] == '*')) {
        bool pointer = text[0] == '(' && text[1] == '*';
        const char *end = strchr("(<", *text) ? after_group(text) : text + 1;
        if (end && pointer && *end == '(')
            end = after_group(end);
        if (!end)
            return text + strlen(text);
        text = end;
    }
    return text;
}

static struct name_token word_token(const char *text) {
    const char *end = after_word(text);
    if (!is_operator(text, end))
        return (struct name_token){NAME_WORD, text, end};
    const char *sign_end = *end == ' ' ? after_conversion(end) : after_operator_sign(end);
    if (sign_end == end)
        return (struct name_token){NAME_WORD, text, end};
    // In "operator< <int>" the space belongs to the name.
    return (struct name_token){NAME_OPERATOR, text, sign_end + text_starts_with(sign_end, " <")};
}

struct name_token name_token(const char *text) {
    if (!*text)
        return (struct name_token){NAME_END, text, text};
    if (is_letter(*text))
        return word_token(text);
    if (text[0] == ':' && text[1] == ':')
        return (struct name_token){NAME_SCOPE, text, text + 2};
    if (!strchr("(<[{", *text))
        return (struct name_token){NAME_OTHER, text, text + 1};
    if (text_starts_with(text, ANONYMOUS))
        return (struct name_token){NAME_WORD, text, text + strlen(ANONYMOUS)};
    const char *end = after_group(text);
    return (struct name_token){end ? NAME_GROUP : NAME_BROKEN, text, end ? end : strchr(text, 0)};
}

size_t name_preamble(const char *name) {
    static const char *const preambles[] = {"non-virtual thunk to ",      "virtual thunk to ",
                                            "covariant return thunk to ", "TLS init function for ",
                                            "TLS wrapper function for ",  "transaction clone for "};
    for (size_t i = 0; i < COUNT_OF(preambles); i++)
        if (text_starts_with(name, preambles[i]))
            return strlen(preambles[i]);
    return 0;
}
