#include "analysis/parallel/verdict.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>

enum {
    CAUSES_NAMED = 2
};

static struct quantity amount(const struct balance *balance, double value) {
    return quantity(value, balance->times.unit);
}

static void add_sentence(struct balance *balance, struct buffer *text) {
    VECTOR_PUSH(balance->sentences, listing_text(&balance->texts, "%s", text->data));
    buffer_free(text);
}

static void name_cause(struct buffer *text, struct balance *balance, const struct cause *cause) {
    buffer_printf(text, "%s%s (+%s)", cause->label.kind == ROW_FUNCTION ? "" : "the timer ",
                  listing_short_name(&balance->texts, cause->label.name),
                  amount(balance, cause->excess).text);
}

static const char *why_no_cause(const struct balance *balance) {
    const struct rank_time *late = balance->times.ranks.items;
    while (late->rank != balance->late_rank)
        late++;
    if (late->wall - late->cpu > balance->recoverable / 2)
        return " It is off the CPU for much of that time: asleep, or waiting for files or a core.";
    return " No function stands out, for want of samples or because the extra time is spread thin.";
}

static void name_causes_of_late_rank(struct buffer *text, struct balance *balance) {
    size_t functions = 0, timers = 0;
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        bool is_function = cause->label.kind == ROW_FUNCTION;
        if (cause->rank != balance->late_rank || (is_function ? functions == CAUSES_NAMED : timers))
            continue;
        buffer_add_text(text, !functions && !timers ? " The extra time is in "
                              : is_function         ? ", then "
                                                    : "; by timer, in ");
        if (is_function || !functions)
            name_cause(text, balance, cause);
        else
            buffer_printf(text, "%s (+%s)", listing_short_name(&balance->texts, cause->label.name),
                          amount(balance, cause->excess).text);
        functions += is_function;
        timers += !is_function;
    }
    buffer_add_text(text, functions || timers ? "." : why_no_cause(balance));
}

static void word_late_rank(struct balance *balance) {
    struct buffer text = {0};
    buffer_printf(&text,
                  "Rank %.0f is late: it works for %s, against a mean of %s. Perfect balance would "
                  "recover %s (%s).",
                  balance->late_rank, amount(balance, balance->max_useful).text,
                  amount(balance, balance->mean_useful).text,
                  amount(balance, balance->recoverable).text,
                  in_percent(balance->recoverable / balance->wall).text);
    name_causes_of_late_rank(&text, balance);
    add_sentence(balance, &text);
}

static void word_turns(struct balance *balance) {
    struct buffer text = {0};
    buffer_printf(
        &text, "%sanks take turns being late in different phases, which loses about %s%s:",
        isnan(balance->late_rank) ? "The totals are level, but r" : "R",
        amount(balance, balance->lost_in_turns).text, isnan(balance->late_rank) ? "" : " more");
    struct id_map named = {0};
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        uint32_t count = (uint32_t)named.count;
        if (id_map_intern(&named, cause->rank, count) != count)
            continue;
        buffer_printf(&text, "%s rank %u in ", count ? "," : "", cause->rank);
        name_cause(&text, balance, cause);
    }
    buffer_add_char(&text, '.');
    id_map_free(&named);
    add_sentence(balance, &text);
}

static void word_level(struct balance *balance) {
    struct buffer text = {0};
    if (balance->times.ranks.count < 2)
        buffer_add_text(&text, "With one rank to look at, there is nothing to compare.");
    else if (balance->times.not_time)
        buffer_printf(&text,
                      "The metric '%s' is not a time, so it tells neither balance nor efficiency.",
                      listing_short_name(&balance->texts, balance->times.not_time));
    else
        buffer_printf(&text, "The ranks are balanced%s.",
                      balance->times.sampled ? " in sampled time" : "");
    add_sentence(balance, &text);
}

static void word_waiting(struct balance *balance) {
    struct buffer text = {0};
    buffer_printf(&text,
                  "Even the busiest rank spends %s of its time in MPI: on communication, on "
                  "imbalance that moves from rank to rank%s.",
                  in_percent(1 - balance->communication_efficiency).text,
                  balance->times.sampled ? ", or on a rank that is late off the CPU"
                                         : ", or on both");
    add_sentence(balance, &text);
}

static void word_efficiency(struct balance *balance) {
    struct buffer text = {0};
    buffer_printf(&text, "Load balance %s x communication efficiency %s = parallel efficiency %s",
                  in_percent(balance->load_balance).text,
                  in_percent(balance->communication_efficiency).text,
                  in_percent(balance->parallel_efficiency).text);
    if (balance->times.sampled)
        buffer_add_text(&text, ", estimated from samples");
    else if (!isnan(balance->startup) && !isnan(balance->shutdown))
        buffer_printf(&text, ", over %s; start-up (%s) and shutdown (%s) are apart",
                      amount(balance, balance->wall).text, in_seconds(balance->startup).text,
                      in_seconds(balance->shutdown).text);
    buffer_add_char(&text, '.');
    add_sentence(balance, &text);
}

void word_verdict(struct balance *balance) {
    if (!isnan(balance->late_rank))
        word_late_rank(balance);
    if (balance->lost_in_turns > 0)
        word_turns(balance);
    if (!balance->sentences.count)
        word_level(balance);
    if (balance->times.ranks.count > 1 && balance->lost_in_turns == 0 &&
        balance->communication_efficiency < 0.8)
        word_waiting(balance);
    if (balance->times.ranks.count > 1 && isfinite(balance->parallel_efficiency))
        word_efficiency(balance);
}
