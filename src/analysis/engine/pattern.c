#include "analysis/engine/pattern.h"

#include "analysis/engine/pasted_names.h"
#include "base/trial.h"
#include "base/vector.h"
#include "names/regions.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define SIGNS "\\^$.[|()*+?{"
#define FLAGS (REG_EXTENDED | REG_NOSUB)

enum {
    LONGEST = 50000,
    BODIES_TRIED = 32,
    TRIAL_MICROSECONDS = 250000
};

struct pattern {
    char *text;
    bool is_regex;
    regex_t regex;
    VECTOR(struct alternative) names; // those that read differently as plain text
};

// A long name is matched too, since (.{0,99}){0,99}x is quick only to compile.
static bool try_out(const char *text) {
    static const char name[] =
        "std::vector<std::pair<mesh::Cell*, double>, std::allocator<std::pair<mesh::Cell*, double> "
        "> >::_M_realloc_insert(unsigned long, int const&) [clone .constprop.0]";
    regex_t regex;
    int problem = regcomp(&regex, text, FLAGS);
    return (problem ?: regexec(&regex, name, 0, NULL, 0)) != REG_ESPACE;
}

// Matching one can take exponential time. It needs a group before it, and so "[\1]" alone is none.
static bool has_back_reference(const char *text) {
    for (text = strchrnul(text, ')'); (text = strchr(text, '\\')) && text[1]; text += 2)
        if (text[1] >= '1' && text[1] <= '9')
            return true;
    return false;
}

// Why the expression is too costly, or NULL. A few signs can exhaust glibc's compiler, as in
// ((a{999}){999}){999} or (^|$|\b|\B|\<|\>)*, so a cap on length is not enough.
static const char *excess_of(const char *text) {
    if (strlen(text) > LONGEST)
        return "it has over 50,000 characters";
    if (trial_fails(try_out, text, TRIAL_MICROSECONDS))
        return "it nests or repeats too much to be tried in a quarter of a second";
    return has_back_reference(text) ? "back-references are not supported" : NULL;
}

static bool compile(struct pattern *pattern, struct error *error) {
    char *escaped = escape_pasted_names(pattern->text), cause[200];
    const char *excess = excess_of(escaped);
    int problem = excess ? 0 : regcomp(&pattern->regex, escaped, FLAGS);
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

static bool matches_text(const struct pattern *pattern, const char *name) {
    for (size_t i = 0; i < pattern->names.count; i++)
        if (alternative_is_in(&pattern->names.items[i], name))
            return true;
    return strstr(name, pattern->text) ||
           (pattern->is_regex && regexec(&pattern->regex, name, 0, NULL, 0) == 0);
}

// A region also answers to GCC's names for the bodies in its function: "solve._omp_fn.0".
static bool matches_outlined(const struct pattern *pattern, const char *name) {
    if (!is_region_name(name) || !strstr(pattern->text, "omp_fn"))
        return false;
    bool matches = false;
    for (int number = 0; number < BODIES_TRIED && !matches; number++) {
        AUTO_FREE char *symbol =
            format_text("%.*s._omp_fn.%d", (int)region_holder_size(name), name, number);
        matches = matches_text(pattern, symbol);
    }
    return matches;
}

bool pattern_matches(const struct pattern *pattern, const char *name) {
    return matches_text(pattern, name) || matches_outlined(pattern, name);
}

const char *pattern_text(const struct pattern *pattern) {
    return pattern->text;
}
