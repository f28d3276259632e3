#include "model/last_stacks.h"

static const char *problem(const void *records, size_t count) {
    const struct last_stack *stacks = records;
    for (size_t i = 0; i < count; i++) {
        const struct last_stack *stack = &stacks[i];
        if (stack->whereabouts >= WHEREABOUTS_COUNT || stack->thread == NO_ID ||
            stack->microseconds < 0)
            return "a last stack has no valid state, thread or time";
        if (stack->whereabouts >= FOUND_IN_CALL &&
            (!i || stack[-1].thread != stack->thread || stack->node == NO_ID))
            return "a detail of a last stack has no stack";
    }
    return NULL;
}

const struct extra_kind last_stack_kind = {"LAST", "nhSii", sizeof(struct last_stack), false,
                                           problem};
