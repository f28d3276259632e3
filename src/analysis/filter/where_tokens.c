#include "analysis/filter/where_tokens.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define OPERATORS "<>=!~&|"

static size_t sign_size(const char *text) {
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "!~", "=~", "&&", "||"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!strncmp(text, pairs[i], 2))
            return 2;
    return 1;
}

bool tokens_advance(struct tokens *tokens, struct error *error) {
    const char *start = tokens->start = tokens->next + strspn(tokens->next, BLANKS);
    size_t size = 0, quotes = 0;
    if (!*start) {
        tokens->kind = TOKEN_END;
    } else if (*start == '\'' || *start == '"') {
        const char *end = strchr(start + 1, *start);
        if (!end)
            return fail(error, "the quote is never closed");
        tokens->kind = TOKEN_QUOTED;
        size = (size_t)(end - start) - 1;
        quotes = 1;
    } else if (strchr("()" OPERATORS, *start)) {
        tokens->kind = TOKEN_SIGN;
        size = sign_size(start);
    } else {
        tokens->kind = TOKEN_WORD;
        size = strcspn(start, BLANKS OPERATORS "()'\"");
    }
    buffer_truncate(&tokens->text, 0);
    buffer_add(&tokens->text, start + quotes, size);
    tokens->next = start + size + 2 * quotes;
    return true;
}

bool tokens_at(const struct tokens *tokens, const char *word) {
    return tokens->kind != TOKEN_QUOTED && !strcasecmp(buffer_text(&tokens->text), word);
}
