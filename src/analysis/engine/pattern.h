// A user's regular expression (POSIX extended), found anywhere in a name.
#ifndef NESTPROF_ANALYSIS_ENGINE_PATTERN_H
#define NESTPROF_ANALYSIS_ENGINE_PATTERN_H

#include "base/error.h"

struct pattern;

struct pattern *pattern_new(const char *text, struct error *error);
void pattern_free(struct pattern *pattern); // accepts NULL

// Each alternative also matches as plain text, so that names may be pasted with their signs.
bool pattern_matches(const struct pattern *pattern, const char *name);
const char *pattern_text(const struct pattern *pattern);

#endif
