// The optional sections with which a file's cells and summaries are loaded only when wanted.
#ifndef NESTPROF_FORMATS_NPROF_INDEX_H
#define NESTPROF_FORMATS_NPROF_INDEX_H

#include "base/cursor.h"
#include "base/input_file.h"
#include "formats/nprof/container.h"
#include "model/profile.h"

#define INDEX_SECTION "INDX"
#define SUMMARY_SECTION "SUMM"

struct block_sizes {
    VECTOR(uint32_t) series; // for each block, in file order
};

void encode_summary(struct buffer *out, const struct summary *summary);
void encode_index(struct buffer *out, const struct profile *profile,
                  const struct block_sizes *blocks);

// A file that stays open as the source of a profile's stores and summaries.
struct indexed_file {
    struct input_file file;
    struct container container;
    char *path;
    VECTOR(const struct section *) summaries;
};

// Gives the profile, which has its tables but no series, the series, stores and summaries.
void decode_index(struct cursor *in, struct profile *profile, struct indexed_file *source);
void indexed_file_free(void *source);

#endif
