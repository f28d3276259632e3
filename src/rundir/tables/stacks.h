// Turns the stacks of one arena into named paths of a table.
#ifndef NESTPROF_RUNDIR_TABLES_STACKS_H
#define NESTPROF_RUNDIR_TABLES_STACKS_H

#include "rundir/files/arena_file.h"
#include "rundir/tables/generated_code.h"
#include "rundir/tables/python_folding.h"
#include "symbols/symbols.h"

// Set the first four fields, which are borrowed, and leave the rest zero.
struct stacks {
    struct profile *profile;
    struct symbolizer *symbolizer;
    struct table *table;
    const struct arena_file *file;
    struct generated_code generated; // set its file if that is another: the arena, for its waits
    // Each may be NULL. Whatever moves the image's cells moves these too.
    struct time_entry_list *entries, *instructions;

    VECTOR(struct stack_module) modules; // by the arena's ids
    VECTOR(struct folded_path) paths;
    uint32_t *first_paths;       // one more than each arena node's first path, by its place
    struct id_map later_paths;   // (node above the stack, arena node) -> path
    struct id_map python_frames; // the arena's -> the profile's
    VECTOR(arena_ref) pending;
};

// The table node that holds the tally's time, with the tally's stack below `top`.
uint32_t stacks_place(struct stacks *stacks, uint32_t top, const struct arena_tally *tally);
// The same for a whole stack that ends in a call of the runtime.
uint32_t stacks_place_callers(struct stacks *stacks, uint32_t top, arena_ref leaf);
// The innermost function at one frame of the arena, as a frame of the profile: with its line, and
// without.
uint32_t stacks_frame_at(struct stacks *stacks, uint64_t frame);
uint32_t stacks_function_at(struct stacks *stacks, uint64_t frame);
// The kind of instruction behind a tally that was placed at `node`. NO_ID if it is unknown, or if
// the node stands for other code, as a line of Python does for the interpreter.
uint32_t stacks_instruction(struct stacks *stacks, const struct arena_tally *tally, uint32_t node);
void stacks_free(struct stacks *stacks);

#endif
