// Says what changed during a run.
#ifndef NESTPROF_ANALYSIS_TIMELINE_CHANGE_WORDS_H
#define NESTPROF_ANALYSIS_TIMELINE_CHANGE_WORDS_H

#include "analysis/timeline/changes.h"

// "From 41.0 min on, search takes 73% of the work instead of 25%." It belongs to the course.
const char *change_in_words(struct course *course, const struct run_change *change);

#endif
