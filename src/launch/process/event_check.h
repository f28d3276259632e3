// Tells before a run whether its events can be sampled.
#ifndef NESTPROF_LAUNCH_PROCESS_EVENT_CHECK_H
#define NESTPROF_LAUNCH_PROCESS_EVENT_CHECK_H

#include "base/error.h"

#include <stdint.h>

// Adds the names in `text`, which commas separate, to the list of that form that is returned in
// `*list`. The caller frees it. Fails for a name that no machine could sample.
bool events_add_names(char **list, const char *text, struct error *error);

// Opens each event of a list as the runtime will. The error names all that this host refuses.
bool events_available(const char *list, uint32_t rate, struct error *error);

bool events_need_processor(const char *list); // which may be NULL

#endif
