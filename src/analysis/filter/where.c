#include "analysis/filter/where.h"

#include "analysis/filter/condition.h"

enum {
    DEEPEST_NESTING = 200
};

enum operation {
    COMPARE,
    NOT,
    AND,
    OR,
};

struct step {
    enum operation operation;
    struct condition condition;
};

struct where {
    const struct listing *listing;
    VECTOR(struct step) steps; // in postfix order
    bool *stack;
};

struct parser {
    struct where *where;
    struct tokens tokens;
    struct error *error;
};

static bool add_step(struct parser *parser, enum operation operation) {
    VECTOR_PUSH(parser->where->steps, (struct step){.operation = operation});
    return true;
}

static bool at(const struct parser *parser, const char *word, const char *sign) {
    return tokens_at(&parser->tokens, word) || tokens_at(&parser->tokens, sign);
}

static bool advance(struct parser *parser) {
    return tokens_advance(&parser->tokens, parser->error);
}

static bool parse_either(struct parser *parser, int depth);

static bool parse_term(struct parser *parser, int depth) {
    if (depth > DEEPEST_NESTING)
        return fail(parser->error, "nested more than %d deep", DEEPEST_NESTING);
    if (at(parser, "not", "!"))
        return advance(parser) && parse_term(parser, depth + 1) && add_step(parser, NOT);
    if (tokens_at(&parser->tokens, "(")) {
        if (!advance(parser) || !parse_either(parser, depth + 1))
            return false;
        return tokens_at(&parser->tokens, ")") ? advance(parser)
                                               : fail(parser->error, "expected ')'");
    }
    struct where *where = parser->where;
    add_step(parser, COMPARE);
    return condition_parse(&where->steps.items[where->steps.count - 1].condition, &parser->tokens,
                           where->listing, parser->error);
}

static bool parse_both(struct parser *parser, int depth) {
    bool valid = parse_term(parser, depth);
    while (valid && at(parser, "and", "&&"))
        valid = advance(parser) && parse_term(parser, depth) && add_step(parser, AND);
    return valid;
}

static bool parse_either(struct parser *parser, int depth) {
    bool valid = parse_both(parser, depth);
    while (valid && at(parser, "or", "||"))
        valid = advance(parser) && parse_both(parser, depth) && add_step(parser, OR);
    return valid;
}

struct where *where_parse(const char *text, const struct listing *listing, struct error *error) {
    struct where *where = allocate(1, sizeof *where);
    where->listing = listing;
    struct parser parser = {.where = where, .tokens = {.next = text}, .error = error};
    bool valid = advance(&parser) && parse_either(&parser, 0) &&
                 (parser.tokens.kind == TOKEN_END || fail(error, "expected 'and' or 'or'"));
    buffer_free(&parser.tokens.text);
    if (!valid) {
        error_add_context(error, "--where \"%.200s\", at character %td", text,
                          parser.tokens.start - text + 1);
        where_free(where);
        return NULL;
    }
    where->stack = allocate(where->steps.count, sizeof *where->stack);
    return where;
}

bool where_holds(struct where *where, const struct row *row) {
    bool *top = where->stack;
    for (size_t i = 0; i < where->steps.count; i++) {
        const struct step *step = &where->steps.items[i];
        if (step->operation == COMPARE) {
            *top++ = condition_holds(&step->condition, where->listing, row);
        } else if (step->operation == NOT) {
            top[-1] = !top[-1];
        } else {
            top--;
            top[-1] = step->operation == AND ? top[-1] && top[0] : top[-1] || top[0];
        }
    }
    return where->stack[0];
}

void where_free(struct where *where) {
    if (!where)
        return;
    for (size_t i = 0; i < where->steps.count; i++)
        condition_free(&where->steps.items[i].condition);
    VECTOR_FREE(where->steps);
    free(where->stack);
    free(where);
}
