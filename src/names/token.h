// Splits a demangled name into its outermost pieces, in one pass and without recursion.
#ifndef NESTPROF_NAMES_TOKEN_H
#define NESTPROF_NAMES_TOKEN_H

#include <stddef.h>

enum name_token_kind {
    NAME_END,
    NAME_WORD,     // an identifier, or "(anonymous namespace)"
    NAME_OPERATOR, // "operator<<", "operator new[]", "operator std::string"
    NAME_SCOPE,    // "::"
    NAME_GROUP,    // brackets of any kind, with all that they hold
    NAME_BROKEN,   // a bracket that never closes, with the rest of the text
    NAME_OTHER,    // one byte
};

struct name_token {
    enum name_token_kind kind;
    const char *start, *end;
};

struct name_token name_token(const char *text);

// The size of the "virtual thunk to " or the like that starts the name; 0 if none does.
size_t name_preamble(const char *name);

#endif
