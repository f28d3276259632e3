// A format that we read. Each has a folder, and a line in readers.c.
#ifndef NESTPROF_FORMATS_READER_H
#define NESTPROF_FORMATS_READER_H

#include "formats/input.h"
#include "model/profile.h"

struct reader {
    const char *name; // also the format of its profiles
    // The first reader that recognises a file reads it, so its errors are the ones shown. Give one
    // of these three.
    const char *signature;                    // the file's first bytes
    bool (*recognise_line)(const char *line); // of which any one is enough
    bool (*recognise)(const struct preview *preview);
    // Optional first bytes that prove the format, and so save asking every reader about each line.
    const char *opening;
    struct landmark landmark; // shows what stands before each line, if the format has such a line
    // Fills a profile that has rank 0 and no thread yet, or fails with the place and the cause.
    // The caller validates it, names the file, and reports failures and cuts of the input.
    bool (*read)(struct input *input, struct profile *profile, struct error *error);
    // May be recognised in any stretch of the input, and not only the first, as in a job's output.
    bool anywhere;
};

bool reader_recognises(const struct reader *reader, const struct preview *preview);
struct profile *reader_read(const struct reader *reader, struct input *input, struct error *error);
// Recognises the input's format and reads it.
struct profile *read_any_format(struct input *input, struct error *error);

#endif
