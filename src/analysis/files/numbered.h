// Lets many files whose paths differ only in numbers stand as one, such as "run7/step*.dat".
#ifndef NESTPROF_ANALYSIS_FILES_NUMBERED_H
#define NESTPROF_ANALYSIS_FILES_NUMBERED_H

#include "base/dictionary.h"

// Zero is empty.
struct numbered_files {
    struct dictionary paths, shapes;
    VECTOR(uint32_t) shape_of;         // by path
    VECTOR(struct file_series) series; // by shape
};

struct file_series {
    char *pattern; // with a * for each number that differs
    size_t files;
};

void numbered_files_add(struct numbered_files *files, const char *path); // may be repeated

// Once all are added: the series that stands for one of them, or NULL if it stands for itself.
const struct file_series *numbered_files_series(const struct numbered_files *files,
                                                const char *path);

void numbered_files_free(struct numbered_files *files);

#endif
