// Splits a --where expression into words.
#ifndef NESTPROF_ANALYSIS_FILTER_WHERE_TOKENS_H
#define NESTPROF_ANALYSIS_FILTER_WHERE_TOKENS_H

#include "base/buffer.h"
#include "base/error.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,   // a column, a keyword, a number with its unit, or text without quotes
    TOKEN_QUOTED, // without its quotes
    TOKEN_SIGN,   // a bracket or an operator
};

// Set `next` to the expression and zero the rest; free `text` at the end.
struct tokens {
    const char *next;
    const char *start; // of the current token
    enum token_kind kind;
    struct buffer text;
};

bool tokens_advance(struct tokens *tokens, struct error *error);
// Whether the current token is this keyword or sign, in any case.
bool tokens_at(const struct tokens *tokens, const char *word);

#endif
