// A query's paths, unpruned and reduced over ranks, for formats that hold weighted stacks.
#ifndef NESTPROF_ANALYSIS_LISTINGS_STACKS_H
#define NESTPROF_ANALYSIS_LISTINGS_STACKS_H

#include "analysis/engine/plan.h"

struct stack_function {
    const char *name;      // with arguments where overloads would otherwise share it
    const char *full_name; // with arguments
    text_id file;          // where it was first met
    uint32_t module;       // or NO_ID
};

// A step stands for the path that ends in it. In a call graph it is a place, or a call from one.
struct stack_step {
    uint32_t parent;   // less than the step's own id, or NO_ID
    uint32_t function; // an index into the stacks' functions
    text_id file;
    uint32_t line; // 0 when unknown or not asked for
    bool inlined;
};

// Borrows the query.
struct stacks {
    const struct query *query;
    VECTOR(struct stack_function) functions;
    VECTOR(struct stack_step) steps;
    struct plan plan;        // its rows are the steps
    VECTOR(uint32_t) latest; // what stacks_path returned last
};

// The table must be a tree or a graph. Without `by_line`, the lines of a function are one step.
void stacks_open(struct stacks *stacks, const struct query *query, bool by_line);
void stacks_close(struct stacks *stacks);

// The steps from the outermost down to `step`. Valid until the next call.
const uint32_t *stacks_path(struct stacks *stacks, uint32_t step, size_t *depth);

// One column as whole numbers. Each is within 1 of its value, and so is their sum.
struct weights {
    int64_t *self, *total; // by step; a tree's totals are sums of selves
    int64_t sum;           // of the selves
    double whole;          // what the views show as the total
    size_t known, unknown; // steps; an unknown value has no weight
    size_t left_out;       // steps whose value is negative, unless allowed, or too large
    bool rounded;
};

struct weighing {
    uint32_t column;
    enum statistic statistic;
    double per_unit; // weight of one unit of the metric
    bool allow_negative;
};

struct weights stacks_weigh(const struct stacks *stacks, struct weighing weighing);
void weights_free(struct weights *weights);

// How many frames there are in all the paths that have a weight, which is by step.
double stacks_frames(const struct stacks *stacks, const int64_t *weights);

// By step: 1 where its function is first on the path, 2 for its second time, and so on.
// The caller frees it.
uint32_t *stacks_recursion_levels(const struct stacks *stacks);

#endif
