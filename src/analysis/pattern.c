#include "analysis/pattern.h"

#include "analysis/pattern_cost.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct pattern {
    char *text;
    bool is_regex;
    regex_t regex;
};

struct pattern *pattern_new(const char *text, struct error *error) {
    struct pattern *pattern = allocate(1, sizeof *pattern);
    // Nobody means an empty pair of brackets as a regex.
    pattern->is_regex = strpbrk(text, "\\^$.[|()*+?{") && !strstr(text, "operator[]") &&
                        !strstr(text, "operator()");
    const char *excess = pattern->is_regex ? pattern_excess(text) : NULL;
    if (excess) {
        error_set(error, "the regular expression '%.100s' is refused: %s", text, excess);
        free(pattern);
        return NULL;
    }
    int problem = pattern->is_regex ? regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB) : 0;
    if (problem) {
        char cause[200];
        regerror(problem, &pattern->regex, cause, sizeof cause);
        error_set(error, "'%.1000s' is not a valid regular expression: %s", text, cause);
        free(pattern);
        return NULL;
    }
    pattern->text = copy_text(text);
    return pattern;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern)
        return;
    if (pattern->is_regex)
        regfree(&pattern->regex);
    free(pattern->text);
    free(pattern);
}

bool pattern_matches(const struct pattern *pattern, const char *name) {
    if (!pattern->is_regex)
        return strstr(name, pattern->text) != NULL;
    return !strcmp(name, pattern->text) || regexec(&pattern->regex, name, 0, NULL, 0) == 0;
}

const char *pattern_text(const struct pattern *pattern) {
    return pattern->text;
}
