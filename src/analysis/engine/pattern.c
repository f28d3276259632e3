#include "analysis/engine/pattern.h"

#include "analysis/engine/pasted_names.h"
#include "analysis/engine/pattern_cost.h"
#include "base/vector.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define SIGNS "\\^$.[|()*+?{"

struct pattern {
    char *text;
    bool is_regex;
    regex_t regex;
    VECTOR(struct alternative) names; // those that read differently as plain text
};

static bool compile(struct pattern *pattern, struct error *error) {
    char *escaped = escape_pasted_names(pattern->text), cause[200];
    const char *excess = pattern_excess(escaped);
    int problem = excess ? 0 : regcomp(&pattern->regex, escaped, REG_EXTENDED | REG_NOSUB);
    free(escaped);
    if (excess)
        return fail(error, "the regular expression '%.100s' is refused: %s", pattern->text, excess);
    if (!problem)
        return true;
    regerror(problem, &pattern->regex, cause, sizeof cause);
    return fail(error, "'%.1000s' is not a valid regular expression: %s", pattern->text, cause);
}

struct pattern *pattern_new(const char *text, struct error *error) {
    struct pattern *pattern = allocate(1, sizeof *pattern);
    pattern->text = copy_text(text);
    if (!strpbrk(text, SIGNS))
        return pattern;
    pattern->is_regex = compile(pattern, error);
    // With an operator in it, even a part of a name is plainly a name.
    if (!pattern->is_regex && !strstr(text, "operator()") && !strstr(text, "operator[]")) {
        pattern_free(pattern);
        return NULL;
    }
    for (const char *rest = pattern->text; rest;) {
        struct alternative alternative = alternative_next(&rest);
        if (strcspn(alternative.text, SIGNS) < alternative.size)
            VECTOR_PUSH(pattern->names, alternative);
    }
    return pattern;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern)
        return;
    if (pattern->is_regex)
        regfree(&pattern->regex);
    VECTOR_FREE(pattern->names);
    free(pattern->text);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *name) {
    for (size_t i = 0; i < pattern->names.count; i++)
        if (alternative_is_in(&pattern->names.items[i], name))
            return true;
    return strstr(name, pattern->text) ||
           (pattern->is_regex && regexec(&pattern->regex, name, 0, NULL, 0) == 0);
}

const char *pattern_text(const struct pattern *pattern) {
    return pattern->text;
}
