#include "analysis/engine/allocator_work.h"

uint8_t *allocator_work_by_node(const struct query *query) {
    const struct profile *profile = query->profile;
    AUTO_FREE uint8_t *of_function = allocate(profile->functions.count, 1);
    for (size_t i = 0; i < profile->functions.count; i++) {
        const struct function *function = &profile->functions.items[i];
        if (function->module != NO_ID && !is_python(profile, function))
            of_function[i] = (uint8_t)allocator_work_of(text_of(profile, function->name),
                                                        module_name(profile, function->module));
    }
    uint8_t *work = allocate(query->table->nodes.count, 1);
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        uint8_t own = of_function[profile->frames.items[node.frame].function];
        work[i] = own > work[node.parent] ? own : work[node.parent];
    }
    return work;
}
