// The whole contents of a file or a pipe. They do not end in a NUL.
#ifndef NESTPROF_BASE_INPUT_FILE_H
#define NESTPROF_BASE_INPUT_FILE_H

#include "base/error.h"

#include <stdint.h>

struct input_file {
    const uint8_t *bytes;
    size_t size;
    bool mapped;
};

// An error gives the cause alone: the caller names the file.
bool input_file_open(struct input_file *file, const char *path, struct error *error);
// The descriptor stays the caller's. A regular file is read from its start.
bool input_file_from(struct input_file *file, int descriptor, struct error *error);
void input_file_close(struct input_file *file);

#endif
