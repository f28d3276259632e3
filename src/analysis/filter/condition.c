#include "analysis/filter/condition.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const struct sign {
    const char *text;
    bool if_less, if_equal, if_greater, regex;
} signs[] = {
    {"<", true, false, false, false}, {"<=", true, true, false, false},
    {">", false, false, true, false}, {">=", false, true, true, false},
    {"=", false, true, false, false}, {"==", false, true, false, false},
    {"!=", true, false, true, false}, {"~", false, true, false, true},
    {"=~", false, true, false, true}, {"!~", true, false, true, true},
};

static const struct suffix {
    const char *text;
    enum unit measures; // UNIT_OTHER suits any column
    double factor;
} units[] = {
    {"ns", UNIT_SECONDS, 1e-9},  {"us", UNIT_SECONDS, 1e-6},  {"µs", UNIT_SECONDS, 1e-6},
    {"ms", UNIT_SECONDS, 1e-3},  {"s", UNIT_SECONDS, 1},      {"min", UNIT_SECONDS, 60},
    {"h", UNIT_SECONDS, 3600},   {"B", UNIT_BYTES, 1},        {"kB", UNIT_BYTES, 1e3},
    {"KB", UNIT_BYTES, 1e3},     {"MB", UNIT_BYTES, 1e6},     {"GB", UNIT_BYTES, 1e9},
    {"KiB", UNIT_BYTES, 0x1p10}, {"MiB", UNIT_BYTES, 0x1p20}, {"GiB", UNIT_BYTES, 0x1p30},
    {"k", UNIT_OTHER, 1e3},      {"M", UNIT_OTHER, 1e6},      {"G", UNIT_OTHER, 1e9},
};

static const struct suffix *suffix_named(const char *text) {
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (!strcmp(units[i].text, text))
            return &units[i];
    return NULL;
}

static bool apply_percent(struct condition *condition, const struct listing *listing,
                          struct error *error) {
    enum column_type type = condition->column->type;
    if (type == TYPE_NUMBER || type == TYPE_AMOUNT)
        return fail(error, "%s is not a share of the total", condition->column->name);
    if (type != TYPE_SHARE)
        condition->number *=
            (type == TYPE_SAMPLES && !isnan(listing->samples) ? listing->samples : listing->total) /
            100;
    return true;
}

static bool apply_unit(struct condition *condition, const char *text, const struct listing *listing,
                       struct error *error) {
    if (!*text)
        return true;
    if (!strcmp(text, "%"))
        return apply_percent(condition, listing, error);
    const struct suffix *unit = suffix_named(text);
    if (!unit) {
        AUTO(buffer_free) struct buffer valid = {0};
        for (size_t i = 0; i < COUNT_OF(units); i++)
            text_add_item(&valid, units[i].text);
        error_set(error, "there is no unit '%s'. The units are %%, %s", text, valid.data);
        return false;
    }
    enum unit measures = column_unit(listing, condition->column);
    if (unit->measures != UNIT_OTHER && unit->measures != measures)
        return fail(error, "'%s' measures %s, which %s does not", text, unit_names[unit->measures],
                    condition->column->name);
    condition->number *= unit->factor;
    return true;
}

static bool parse_number(struct condition *condition, struct tokens *tokens,
                         const struct listing *listing, struct error *error) {
    const char *word = buffer_text(&tokens->text);
    if (tokens->kind == TOKEN_WORD && isalpha((unsigned char)*word)) {
        condition->other = listing_column(listing, word, error);
        if (condition->other && condition->other->type == TYPE_TEXT)
            return fail(error, "%s is text, not a number", word);
        return condition->other && tokens_advance(tokens, error);
    }
    char *unit;
    condition->number = strtod(word, &unit);
    if (tokens->kind != TOKEN_WORD || unit == word)
        return fail(error, "expected a number");
    bool attached = *unit;
    if (!apply_unit(condition, unit, listing, error) || !tokens_advance(tokens, error))
        return false;
    word = buffer_text(&tokens->text);
    if (attached || tokens->kind != TOKEN_WORD || !(suffix_named(word) || !strcmp(word, "%")))
        return true;
    return apply_unit(condition, word, listing, error) && tokens_advance(tokens, error);
}

static bool parse_text(struct condition *condition, bool regex, struct tokens *tokens,
                       struct error *error) {
    if (tokens->kind != TOKEN_WORD && tokens->kind != TOKEN_QUOTED)
        return fail(error, "expected text in quotes");
    condition->text = copy_text(buffer_text(&tokens->text));
    if (regex)
        condition->pattern = pattern_new(condition->text, error);
    return (!regex || condition->pattern) && tokens_advance(tokens, error);
}

bool condition_parse(struct condition *condition, struct tokens *tokens,
                     const struct listing *listing, struct error *error) {
    *condition = (struct condition){0};
    if (tokens->kind != TOKEN_WORD && tokens->kind != TOKEN_QUOTED)
        return fail(error, "expected a comparison such as total > 2%%");
    condition->column = listing_column(listing, buffer_text(&tokens->text), error);
    if (!condition->column || !tokens_advance(tokens, error))
        return false;
    const struct sign *sign = signs;
    while (sign < signs + COUNT_OF(signs) && !tokens_at(tokens, sign->text))
        sign++;
    if (sign == signs + COUNT_OF(signs))
        return fail(error, "expected one of < <= > >= = != ~ !~");
    bool is_text = condition->column->type == TYPE_TEXT;
    if (is_text && sign->if_less != sign->if_greater)
        return fail(error, "%s is text: compare it with =, !=, ~ or !~", condition->column->name);
    if (!is_text && sign->regex)
        return fail(error, "%s is a number: ~ is for name, module and stage",
                    condition->column->name);
    condition->if_less = sign->if_less;
    condition->if_equal = sign->if_equal;
    condition->if_greater = sign->if_greater;
    if (!tokens_advance(tokens, error))
        return false;
    return is_text ? parse_text(condition, sign->regex, tokens, error)
                   : parse_number(condition, tokens, listing, error);
}

// Shares are compared as percentages.
static double number_in(const struct listing *listing, const struct row *row,
                        const struct row_column *column) {
    return row_number(listing, row, column) * (column->type == TYPE_SHARE ? 100 : 1);
}

bool condition_holds(const struct condition *condition, const struct listing *listing,
                     const struct row *row) {
    if (condition->text) {
        const char *text = row_text(row, condition->column) ?: "";
        bool equal = condition->pattern ? pattern_matches(condition->pattern, text)
                                        : !strcmp(condition->text, text);
        return equal == condition->if_equal;
    }
    double left = number_in(listing, row, condition->column);
    double right = condition->other ? number_in(listing, row, condition->other) : condition->number;
    // 300 ms must equal 0.3 s, though scaling rounds each its own way.
    if (fabs(left - right) <= 1e-13 * fabs(left))
        return condition->if_equal;
    return (left < right && condition->if_less) || (left > right && condition->if_greater);
}

void condition_free(struct condition *condition) {
    free(condition->text);
    pattern_free(condition->pattern);
}
