// Shows who sends how much to whom.
#ifndef NESTPROF_VIEWS_TABLES_MESSAGES_VIEW_H
#define NESTPROF_VIEWS_TABLES_MESSAGES_VIEW_H

#include "analysis/parallel/lateness.h"
#include "analysis/parallel/traffic.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// `limit` is on the rows of waits; 0 is none.
void view_messages(const struct output *output, const struct traffic *traffic,
                   const struct lateness *lateness, size_t limit);

// These write members of an object that is open.
void json_traffic(struct json *json, const struct traffic *traffic);
void json_traffic_matrix(struct json *json, const struct traffic_matrix *matrix);

#endif
