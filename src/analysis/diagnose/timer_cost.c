// What recording cost the program, and which timers are too short to be worth it.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/listings/top.h"

#include <string.h>

enum {
    WORTHWHILE_LENGTH = 20, // times the cost of timing it
    FEW_CALLS = 100,        // cost nothing, however short
    TIMERS_NAMED = 5,
    MANY_CALLS = 1 << 16, // from here on, only a sample of an MPI function's calls may be timed
    ENOUGH_SAMPLES = 10,  // to set against the estimate
};

#define NOTABLE_SETUP_SECONDS 1e-3 // every run has a little, for its first timer
#define NOTABLE_SHARE 0.05         // of the sampled time
#define NOTABLE_EXCESS 1.3         // of the samples over the estimate

static void name_short_timers(struct buffer *text, const struct listing *top, double pair) {
    AUTO(buffer_free) struct buffer names = {0};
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
}

// The seconds that samples found in the runtime, or 0 if they are too few to tell, or not of time.
static double sampled_cost(const struct listing *hottest) {
    for (size_t i = 0; hottest->unit == UNIT_SECONDS && i < hottest->rows.count; i++) {
        const struct row *row = &hottest->rows.items[i];
        if (!strcmp(row->label.name, OWN_FUNCTION) && row->self_samples >= ENOUGH_SAMPLES)
            return row->self;
    }
    return 0;
}

// Samples also see what is not counted, such as long names and calls of nestprof_count.
static void state_cost(struct buffer *text, double calls, double pair, double setup,
                       double sampled) {
    double estimate = calls * pair + setup;
    if (sampled > NOTABLE_EXCESS * estimate)
        buffer_printf(text, "The profiler's overhead is about %s, the time in %s. Timers explain",
                      in_seconds(sampled).text, OWN_FUNCTION);
    else
        buffer_add_text(text, "The timers' overhead is about");
    buffer_printf(text, " %s: %s call%s at a cost of %s each", in_seconds(estimate).text,
                  in_count(calls).text, plural(calls), in_seconds(pair).text);
    if (setup > 0)
        buffer_printf(text, ", and %s for new names and paths", in_seconds(setup).text);
    buffer_add_text(text, ".");
}

// Advice for the seconds that timers do not explain, or NULL if they are few or no heap was
// recorded.
static const char *heap_advice(const struct inquiry *inquiry, double seconds) {
    return seconds > NOTABLE_SHARE * inquiry->hottest->total &&
                   profile_metric_for(inquiry->profile, MEANING_HEAP_ALLOCATED) != NO_ID
               ? "What `callers '" OWN_FUNCTION "'` shows under allocations is the heap's "
                 "profile, which `run --no-heap` leaves out."
               : NULL;
}

void find_timer_cost(struct inquiry *inquiry) {
    double pair = profile_counter(inquiry->profile, COUNTER_TIMER_COST), calls = 0;
    double sampled = sampled_cost(inquiry->hottest);
    if (!inquiry->timers || isnan(pair)) {
        const char *advice = heap_advice(inquiry, sampled);
        if (advice)
            add_finding(inquiry, "The profiler's overhead is about %s, the time in %s.",
                        in_seconds(sampled).text, OWN_FUNCTION)
                ->advice = advice;
        return;
    }
    AUTO(listing_free) struct listing top;
    list_top(inquiry->timers, &top);
    bool some_untimed = false;
    for (size_t i = 0; i < top.rows.count; i++) {
        const struct row *row = &top.rows.items[i];
        calls += row->calls > 0 ? row->calls : 0;
        some_untimed |= row->label.kind == ROW_MPI && row->calls >= MANY_CALLS;
    }
    AUTO(buffer_free) struct buffer text = {0};
    double setup = profile_counter(inquiry->profile, COUNTER_TIMER_SETUP);
    if (some_untimed && sampled > 0 && NOTABLE_EXCESS * sampled < calls * pair)
        buffer_printf(&text, "The profiler's overhead is about %s, the time in %s, for %s calls.",
                      in_seconds(sampled).text, OWN_FUNCTION, in_count(calls).text);
    else
        state_cost(&text, calls, pair, setup >= NOTABLE_SETUP_SECONDS ? setup : 0, sampled);
    name_short_timers(&text, &top, pair);
    add_finding(inquiry, "%s", text.data)->advice =
        heap_advice(inquiry, sampled - NOTABLE_EXCESS * (calls * pair + fmax(setup, 0)));
}
