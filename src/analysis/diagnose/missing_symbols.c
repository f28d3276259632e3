// Libraries whose functions have no names.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/engine/arrange.h"

#define MODULES_NAMED 4
#define NOTABLE_SHARE 0.005

struct module_share {
    uint32_t module;
    double share;
};

static int by_falling_share(const void *left, const void *right) {
    return compare_falling(((const struct module_share *)left)->share,
                           ((const struct module_share *)right)->share);
}

// NO_ID for a row that has a name.
static uint32_t module_without_symbols(const struct profile *profile, const struct label *label) {
    for (uint32_t i = 0; label->nameless && i < profile->modules.count; i++)
        if (label->module == module_name(profile, i))
            return i;
    if (label->function == NO_ID)
        return NO_ID;
    const struct function *function = &profile->functions.items[label->function];
    return function->kind == KIND_NAMELESS ? function->module : NO_ID;
}

void find_missing_symbols(struct inquiry *inquiry) {
    const struct profile *profile = inquiry->profile;
    const struct listing *top = inquiry->hottest;
    size_t count = profile->modules.count;
    AUTO_FREE struct module_share *shares = allocate(count, sizeof *shares);
    for (size_t i = 0; top->total > 0 && i < top->rows.count; i++) {
        const struct row *row = &top->rows.items[i];
        uint32_t module = module_without_symbols(profile, &row->label);
        if (module != NO_ID && !row->waits) {
            shares[module].module = module;
            shares[module].share += row->self / top->total;
        }
    }
    qsort(shares, count, sizeof *shares, by_falling_share);
    AUTO(buffer_free) struct buffer list = {0};
    size_t named = 0, more = 0;
    double rest = 0;
    for (size_t i = 0; i < count && shares[i].share > 0; i++) {
        if (i >= MODULES_NAMED) {
            more++;
            rest += shares[i].share;
            continue;
        }
        buffer_printf(&list, "%s%s (%s)", named++ ? ", " : "",
                      module_name(profile, shares[i].module), in_percent(shares[i].share).text);
    }
    if (more)
        buffer_printf(&list, " and %zu more (%s)", more, in_percent(rest).text);
    if (named && shares[0].share + rest >= NOTABLE_SHARE)
        add_finding(inquiry, "Symbols are missing in %s, so `top` shows library+0xoffset.",
                    list.data)
            ->advice = "Debug symbols would name them.";
}
