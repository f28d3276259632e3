#include "analysis/diagnose/trust.h"

#include "analysis/engine/arrange.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>

enum {
    MODULES_NAMED = 4,
    FEW_SAMPLES = 50
};

struct module_share {
    uint32_t module;
    double share;
};

static int by_falling_share(const void *left, const void *right) {
    return compare_falling(((const struct module_share *)left)->share,
                           ((const struct module_share *)right)->share);
}

static void warn_of_nameless(const struct profile *profile, struct listing *top) {
    size_t count = profile->modules.count;
    struct module_share *shares = allocate(count, sizeof *shares);
    for (size_t i = 0; i < top->rows.count; i++) {
        const struct row *row = &top->rows.items[i];
        if (row->label.function == NO_ID)
            continue;
        const struct function *function = &profile->functions.items[row->label.function];
        if (function->kind == KIND_NAMELESS && function->module != NO_ID) {
            shares[function->module].module = function->module;
            shares[function->module].share += row->self / top->total;
        }
    }
    qsort(shares, count, sizeof *shares, by_falling_share);
    struct buffer list = {0};
    size_t named = 0, more = 0;
    double rest = 0;
    for (size_t i = 0; i < count && shares[i].share > 0; i++) {
        if (i >= MODULES_NAMED) {
            more++;
            rest += shares[i].share;
            continue;
        }
        const char *path = text_of(profile, profile->modules.items[shares[i].module].path);
        buffer_printf(&list, "%s%s (%s)", named++ ? ", " : "", text_base_name(path),
                      in_percent(shares[i].share).text);
    }
    if (more)
        buffer_printf(&list, " and %zu more (%s)", more, in_percent(rest).text);
    if (named && shares[0].share + rest >= 0.005)
        VECTOR_PUSH(top->warnings,
                    listing_text(top,
                                 "Symbols are missing in %s, so those functions are shown as "
                                 "library+0xoffset. Debug symbols would name them.",
                                 list.data));
    buffer_free(&list);
    free(shares);
}

void warn_of_doubts(const struct profile *profile, const struct overview *overview,
                    struct listing *top) {
    double errors = profile_counter(profile, COUNTER_MEMORY_ERRORS);
    if (errors > 0 && profile->threads.count > 1) // each process has a warning of its own
        VECTOR_PUSH(top->warnings,
                    listing_text(top, "Over all processes, memcheck found %.0f memory error%s.",
                                 errors, plural(errors)));
    if (top->total > 0)
        warn_of_nameless(profile, top);
    if (overview->whole_stacks < 0.99)
        VECTOR_PUSH(top->warnings,
                    listing_text(top,
                                 "%s of the stacks do not reach the start of their thread, so the "
                                 "totals of outer functions are too low by up to that much.",
                                 in_percent(1 - overview->whole_stacks).text));
    if (top->samples > 0 && top->samples < FEW_SAMPLES)
        VECTOR_PUSH(top->warnings,
                    listing_text(top,
                                 "With only %.0f sample%s the shares are rough. Run for longer, or "
                                 "with a higher --rate.",
                                 top->samples, plural(top->samples)));
}
