// Where a run goes: the profile, and beside it a run directory that no other run shares.
#ifndef NESTPROF_LAUNCH_PROCESS_DESTINATION_H
#define NESTPROF_LAUNCH_PROCESS_DESTINATION_H

#include "rundir/files/launch_record.h"

struct destination {
    char *file;
    char *directory;
    bool unwritable; // the claim failed for a full disk or a lack of rights, and not for a slip
};

// Makes the directory and puts the record in it. `output` is NULL for the default, which is named
// after `program`, a path. The data of a killed run is moved aside, with a message.
// A run that finds `output` in use takes a numbered name. A `job` of several ranks needs a regular
// file. Free the destination either way.
bool destination_claim(struct destination *destination, const char *output, const char *program,
                       const struct launch_record *record, bool job, struct error *error);
// Removes the run directory so that a kill leaves all of it under its name, or none.
bool destination_remove_directory(const struct destination *destination, struct error *error);

void destination_free(struct destination *destination);

#endif
