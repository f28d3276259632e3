// One rank works more than the others, which wait for it.
#include "analysis/diagnose/diagnosis.h"

enum {
    CAUSES_NAMED = 2
};

const char *cause_in_words(struct inquiry *inquiry, const struct cause *cause, bool says_timer) {
    return listing_text(inquiry->texts, "%s%s (+%s)",
                        says_timer && cause->label.kind != ROW_FUNCTION ? "the timer " : "",
                        listing_short_name(inquiry->texts, cause->label.name),
                        in_balance(inquiry->balance, cause->excess).text);
}

static const char *why_no_cause(const struct balance *balance) {
    const struct rank_time *late = balance->times.ranks.items;
    while (late->rank != balance->late_rank)
        late++;
    if (late->wall - late->cpu > balance->recoverable / 2)
        return " It is off the CPU for much of that time: asleep, or waiting for files or a core.";
    return " No function stands out, for want of samples or because the extra time is spread thin.";
}

// Returns the place of the first.
static struct label name_causes(struct inquiry *inquiry, struct buffer *text) {
    const struct balance *balance = inquiry->balance;
    struct label first = {0};
    size_t functions = 0, timers = 0;
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        bool is_function = cause->label.kind == ROW_FUNCTION;
        if (cause->rank != balance->late_rank || (is_function ? functions == CAUSES_NAMED : timers))
            continue;
        buffer_add_text(text, !first.name   ? " The extra time is in "
                              : is_function ? ", then "
                                            : "; by timer, in ");
        buffer_add_text(text, cause_in_words(inquiry, cause, !functions));
        first = first.name ? first : cause->label;
        functions += is_function;
        timers += !is_function;
    }
    buffer_add_text(text, first.name ? "." : why_no_cause(balance));
    return first;
}

void find_late_rank(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (isnan(balance->late_rank))
        return;
    AUTO(buffer_free) struct buffer causes = {0};
    struct label place = name_causes(inquiry, &causes);
    struct finding *finding = add_finding(
        inquiry,
        "Rank %.0f is late: it works for %s, against a mean of %s. Perfect balance would "
        "recover %s (%s).%s",
        balance->late_rank, in_balance(balance, balance->max_useful).text,
        in_balance(balance, balance->mean_useful).text,
        in_balance(balance, balance->recoverable).text,
        in_percent(balance->recoverable / balance->wall).text, causes.data);
    finding->place = place;
    finding->rank = balance->late_rank;
    finding->seconds = balance_seconds(balance, balance->recoverable);
}
