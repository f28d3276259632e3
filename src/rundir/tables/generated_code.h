// Names the frames of generated code from the records of layout/generated.h.
#ifndef NESTPROF_RUNDIR_TABLES_GENERATED_CODE_H
#define NESTPROF_RUNDIR_TABLES_GENERATED_CODE_H

#include "rundir/files/arena_file.h"
#include "symbols/ranges.h"
#include "symbols/symbols.h"

// Set the first three fields, which are borrowed, and leave the rest zero.
struct generated_code {
    struct profile *profile;
    struct symbolizer *symbolizer;
    const struct arena_file *file;

    struct ranges ranges; // values index the file's records
    struct id_map content_at;
    VECTOR(struct generated_content) contents;
    uint32_t lone_frame;
};

// Takes a frame of GENERATED_MODULE from the same file, or an absolute address of the same process.
// The chain is valid until the next call.
struct frame_chain generated_code_resolve(struct generated_code *code, uint64_t frame);
bool generated_code_is_wrapper(struct generated_code *code, uint64_t frame);
void generated_code_free(struct generated_code *code);

#endif
