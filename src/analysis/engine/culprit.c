#include "analysis/engine/culprit.h"

#include "names/activity.h"

#include <string.h>

bool is_plumbing(const struct label *label) {
    return role_of_library(label->module).plumbing ||
           (label->kind == ROW_FUNCTION && role_of_function(label->name).plumbing);
}

// The share of its time that is excess.
static double particularity(const struct suspect *suspect) {
    return suspect->total > 0 ? suspect->excess / suspect->total : 0;
}

static bool explains_better(const struct suspect *caller, const struct suspect *callee) {
    if (caller->plumbing || caller->label->kind == ROW_OTHER)
        return false;
    if (callee->plumbing)
        return true;
    if (!strcmp(caller->label->name, "main"))
        return false;
    // An inlined helper and the function around it are one and the same to the eye.
    if (callee->inlined && caller->total < 1.1 * callee->total)
        return true;
    return particularity(caller) >
           0.05 + (particularity(callee) > 0 ? particularity(callee) * 1.1 : 0);
}

uint32_t culprit_on_path(const struct paths *paths, uint32_t path, const struct suspect *suspects) {
    uint32_t culprit = paths->group.items[path];
    while ((path = paths->parent.items[path]) != NO_ID)
        if (explains_better(&suspects[paths->group.items[path]], &suspects[culprit]))
            culprit = paths->group.items[path];
    return culprit;
}
