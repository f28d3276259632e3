// A user's regular expression (POSIX extended), found anywhere in a name.
#ifndef NESTPROF_ANALYSIS_PATTERN_H
#define NESTPROF_ANALYSIS_PATTERN_H

#include "base/error.h"

struct pattern;

struct pattern *pattern_new(const char *text, struct error *error);
void pattern_free(struct pattern *pattern); // accepts NULL

// A name pasted from a table matches too, though `operator[]` means something else as a regex.
bool pattern_matches(const struct pattern *pattern, const char *name);
const char *pattern_text(const struct pattern *pattern);

#endif
