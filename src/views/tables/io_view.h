// The time of files, by file and by the user's function.
#ifndef NESTPROF_VIEWS_TABLES_IO_VIEW_H
#define NESTPROF_VIEWS_TABLES_IO_VIEW_H

#include "analysis/files/file_costs.h"
#include "views/layout/json.h"
#include "views/layout/output.h"

// Each shows at most `limit` rows of a list, or all for 0.
void view_io(const struct output *output, const struct file_costs *costs, size_t limit);
void json_file_costs(struct json *json, const struct file_costs *costs, size_t limit);

#endif
