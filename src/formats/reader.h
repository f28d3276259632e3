// A format that we read. Each has a folder, and a line in readers.c.
#ifndef NESTPROF_FORMATS_READER_H
#define NESTPROF_FORMATS_READER_H

#include "formats/input.h"
#include "model/profile.h"

struct reader {
    const char *name; // also the format of its profiles
    // The first reader that recognises a file reads it, so its errors are the ones shown.
    bool (*recognise)(const struct preview *preview);
    // Shows what stands before each line. NULL for a format that has no such line.
    landmark_finder *landmark;
    // Returns a profile for the caller to validate and free, or NULL with the place and the cause.
    // The caller names the file, reports failures of the input, and warns of cut compressed data.
    struct profile *(*read)(struct input *input, struct error *error);
    // May be recognised in any stretch of the input, and not only the first, as in a job's output.
    bool anywhere;
};

// Recognises the input's format and reads it.
struct profile *read_any_format(struct input *input, struct error *error);

#endif
