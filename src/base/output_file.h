// Output that appears whole or not at all: it is written beside the target and renamed over it.
// A link at the target is replaced, never written through. A device or a FIFO, and standard output
// (as "-" or "/dev/stdout"), are written in place. Nothing planted (see planted.h) is followed,
// and no input (see inputs.h) is replaced.
#ifndef NESTPROF_BASE_OUTPUT_FILE_H
#define NESTPROF_BASE_OUTPUT_FILE_H

#include "base/error.h"

#include <stdio.h>

struct output_file {
    FILE *stream; // write here; output_file_commit finds any failure
    char *path;
    char *temporary; // NULL when writing in place; otherwise the stream can be read too
    bool unsynced;   // set it to wait for no disk: the file then outlasts a kill, but no power cut
    bool is_on_disk;
};

// After a success, call exactly one of commit and discard. Errors name the path.
bool output_file_open(struct output_file *file, const char *path, struct error *error);
// Pushes what was written to the disk, for a caller that wants to read it back first. Write no
// more after it.
bool output_file_sync(struct output_file *file, struct error *error);
// Either way the file is closed. After a failure an earlier file of that name is as it was.
bool output_file_commit(struct output_file *file, struct error *error);
void output_file_discard(struct output_file *file);

#endif
