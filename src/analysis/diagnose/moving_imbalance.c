// Ranks are late in turns, each in a phase of its own.
#include "analysis/diagnose/diagnosis.h"

void find_moving_imbalance(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (!(balance->lost_in_turns > 0))
        return;
    AUTO(buffer_free) struct buffer turns = {0};
    AUTO(id_map_free) struct id_map named = {0};
    for (size_t i = 0; i < balance->causes.list.count; i++) {
        const struct cause *cause = &balance->causes.list.items[i];
        uint32_t count = (uint32_t)named.count;
        if (id_map_intern(&named, cause->rank, count) == count)
            buffer_printf(&turns, "%s rank %u in %s", count ? "," : "", cause->rank,
                          cause_in_words(inquiry, cause, true));
    }
    bool level = isnan(balance->late_rank);
    struct finding *finding = add_finding(
        inquiry, "%s take turns being late in different phases, which loses about %s%s:%s.",
        level ? "The totals are level, but ranks" : "Ranks",
        in_balance(balance, balance->lost_in_turns).text, level ? "" : " more",
        buffer_text(&turns));
    finding->place = balance->causes.list.items[0].label;
    finding->seconds = balance_seconds(balance, balance->lost_in_turns);
}
