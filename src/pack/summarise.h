// Prepares a profile of many ranks for storing.
#ifndef NESTPROF_PACK_SUMMARISE_H
#define NESTPROF_PACK_SUMMARISE_H

#include "model/profile.h"

// Gives the profile the summaries that `report`, `top`, `timers` and `ranks` need when they are
// given no options, if it has enough ranks for that to pay. Every member of its team calls this.
void summarise(const struct profile *profile);

#endif
