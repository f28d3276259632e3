// Finds the node of a stack such as "main;solve;dot". Zero but for the profile and the table is
// new.
#ifndef NESTPROF_FORMATS_FOLDED_STACKS_H
#define NESTPROF_FORMATS_FOLDED_STACKS_H

#include "formats/foreign.h"

struct folded_step {
    uint32_t end; // of its name, in the stack's text
    uint32_t node;
};

struct folded_stacks {
    struct profile *profile;
    struct table *table;
    const char *excess; // once the table is past the limits; else NULL

    struct dictionary names;
    VECTOR(uint32_t) name_frames;

    struct dictionary kept; // whole stacks, for files that repeat them
    VECTOR(uint32_t) kept_nodes;
    size_t kept_bytes, found_bytes;

    struct buffer last; // the stack that was split last, as the next often starts alike
    VECTOR(struct folded_step) steps;
};

uint32_t folded_stack_node(struct folded_stacks *stacks, const char *text, size_t size);
void folded_stacks_free(struct folded_stacks *stacks);

#endif
