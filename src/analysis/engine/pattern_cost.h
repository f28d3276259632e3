// Tells which regular expressions would exhaust the C library's stack, memory or time.
#ifndef NESTPROF_ANALYSIS_ENGINE_PATTERN_COST_H
#define NESTPROF_ANALYSIS_ENGINE_PATTERN_COST_H

// Why the expression is too costly, or NULL. Its syntax is left for regcomp to judge.
const char *pattern_excess(const char *text);

#endif
