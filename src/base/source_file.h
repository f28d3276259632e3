// The text of a source file that a profile names, which may have moved since the build.
#ifndef NESTPROF_BASE_SOURCE_FILE_H
#define NESTPROF_BASE_SOURCE_FILE_H

#include "base/error.h"
#include "base/vector.h"

#include <time.h>

struct source_folders {
    VECTOR(const char *) paths;
};

struct source_file {
    char *path; // where it was found
    struct timespec modified;
    char *bytes;
    VECTOR(size_t) starts; // of each line, and of what would follow the last
};

// Takes the longest ending of `name` that is a regular file in one of the folders, or else `name`
// itself. Never waits on a pipe or opens a device. On failure there is nothing to close.
bool source_file_open(struct source_file *file, const char *name,
                      const struct source_folders *folders, struct error *error);
void source_file_close(struct source_file *file);

size_t source_file_length(const struct source_file *file); // in lines

// Printable, with tabs expanded; NULL if there is no such line. They count from 1. The caller
// frees it.
char *source_file_line(const struct source_file *file, size_t line);

bool is_regular_file(const char *path);

#endif
