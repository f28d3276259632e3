#include "analysis/timer_cost.h"

#include "analysis/top.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>

enum {
    WORTHWHILE_LENGTH = 20, // times the cost of timing it
    FEW_CALLS = 100,        // cost nothing, however short
    TIMERS_NAMED = 5,
};

static void name_short_timers(struct buffer *text, const struct listing *top, double pair) {
    struct buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < top->rows.count; i++) {
        const struct row *row = &top->rows.items[i];
        double length = row->thread_sum / row->calls;
        if (row->label.kind == ROW_TIMER && row->calls >= FEW_CALLS &&
            length < WORTHWHILE_LENGTH * pair && count++ < TIMERS_NAMED)
            buffer_printf(&names, "%s'%.60s' (%s a call)", names.size ? ", " : "", row->label.name,
                          in_seconds(length).text);
    }
    if (count > TIMERS_NAMED)
        buffer_printf(&names, " and %zu more", count - TIMERS_NAMED);
    if (count)
        buffer_printf(text, " Too short to be worth timing: %s.", names.data);
    buffer_free(&names);
}

char *describe_timer_cost(const struct query *query) {
    double pair = profile_counter(query->profile, COUNTER_TIMER_COST), calls = 0;
    if (isnan(pair))
        return NULL;
    struct listing top;
    list_top(query, &top);
    for (size_t i = 0; i < top.rows.count; i++)
        calls += top.rows.items[i].calls > 0 ? top.rows.items[i].calls : 0;
    struct buffer text = {0};
    buffer_printf(&text, "The timers' overhead is about %s: %s call%s at a cost of %s each.",
                  in_seconds(calls * pair).text, in_count(calls).text, plural(calls),
                  in_seconds(pair).text);
    name_short_timers(&text, &top, pair);
    listing_free(&top);
    return buffer_take(&text);
}
