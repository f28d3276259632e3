// Prepares a profile of many ranks for storing.
#ifndef NESTPROF_PACK_SUMMARISE_H
#define NESTPROF_PACK_SUMMARISE_H

#include "model/profile.h"

// Works out a view as when it is given no options, and drops the result. Every member of a team
// runs it in step, and has only its own ranks' cells, so it must read them through rank passes.
typedef void view_passes(const struct profile *profile);

void summarise_register(view_passes *passes);

// Keeps the results of the registered views' passes with the profile, if it has enough ranks for
// that to pay. Every member of its team calls this.
void summarise(const struct profile *profile);

#endif
