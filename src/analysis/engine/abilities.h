// Whether a profile's data can answer a question. Each failure says why, and what works instead.
#ifndef NESTPROF_ANALYSIS_ENGINE_ABILITIES_H
#define NESTPROF_ANALYSIS_ENGINE_ABILITIES_H

#include "analysis/engine/query.h"

bool need_paths(const struct query *query, struct error *error);
bool need_calls(const struct query *query, struct error *error); // who calls whom
bool need_each_rank(const struct query *query, struct error *error);

// The selection's own demands: its filters, ranks, grouping and statistic.
bool need_selection(const struct query *query, struct error *error);

// Whether a file that has reduced its ranks gives this statistic of the query's metric.
bool has_statistic(const struct query *query, enum statistic statistic);

#endif
