// Stacks as valgrind's tools print them: the innermost frame first, and often in an allocator.
#ifndef NESTPROF_FORMATS_VALGRIND_STACK_H
#define NESTPROF_FORMATS_VALGRIND_STACK_H

#include "formats/foreign.h"

// Zero is empty. The owner frees the vector.
struct valgrind_stack {
    VECTOR(uint32_t) frames;
    size_t allocating; // how many of the first frames only act for their caller
};

// `text` is "name (file.c:12)", "name (in /lib/object.so)" or "???".
void valgrind_stack_add(struct valgrind_stack *stack, struct profile *profile, const char *text);
void valgrind_stack_keep(struct valgrind_stack *stack, size_t count); // the innermost

// The stack's path, which ends in the function that asked the allocator.
uint32_t valgrind_stack_node(const struct valgrind_stack *stack, struct table *table);

#endif
