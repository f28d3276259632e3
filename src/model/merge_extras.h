// The part of profile_merge that carries over extra records, once the tables are added up.
#ifndef NESTPROF_MODEL_MERGE_EXTRAS_H
#define NESTPROF_MODEL_MERGE_EXTRAS_H

#include "model/merge_tables.h"

void merge_extras(const struct merge *merge);

#endif
