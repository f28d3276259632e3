// Parallel regions, serial sections and contended locks, for people and for programs.
#ifndef NESTPROF_VIEWS_TABLES_THREADS_VIEW_H
#define NESTPROF_VIEWS_TABLES_THREADS_VIEW_H

#include "analysis/parallel/thread_use.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// `limit` is on the rows and on the locks, and 0 for all.
void view_threads(const struct output *output, const struct thread_use *use, size_t limit);
void json_thread_use(struct json *json, const struct thread_use *use, size_t limit);

#endif
