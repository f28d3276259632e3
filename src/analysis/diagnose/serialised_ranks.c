// Ranks work one after another, since each waits for a message from the one before.
#include "analysis/diagnose/lateness_words.h"

#define NO_WAIT 0.1 // of the longest

bool ranks_are_serialised(const struct balance *balance) {
    const struct lateness *lateness = &balance->lateness;
    if (!lateness->rows.count || !is_worth_curing(balance, shared_lateness(balance)) ||
        shared_lateness(balance) < NOTABLE_TURNS * balance->wall ||
        lateness->in_meetings > 0.75 * lateness->late)
        return false;
    // With uneven work, whoever comes last to a collective has not had to wait on the way.
    if (lateness->passed_on < lateness->in_meetings / 2)
        return false;
    bool has_head = lateness->least_for_peers < NO_WAIT * lateness->most_for_peers;
    return has_head || one_works_at_a_time(balance);
}

static const char *chain_in_words(struct inquiry *inquiry, const struct late_wait *wait) {
    if (isnan(wait->for_rank))
        return "";
    AUTO(buffer_free) struct buffer text = {0};
    buffer_printf(&text, " for rank %.0f", wait->for_rank);
    if (wait->links > 1)
        buffer_printf(&text, ", which waits in turn; the chain starts at rank %.0f", wait->origin);
    if (wait->doing.name)
        buffer_printf(&text, ", which is in %s",
                      listing_short_name(inquiry->texts, wait->doing.name));
    return listing_copy(inquiry->texts, text.data);
}

void find_serialised_ranks(struct inquiry *inquiry) {
    const struct balance *balance = inquiry->balance;
    if (!ranks_are_serialised(balance))
        return;
    const struct late_wait *wait = longest_for_peer(&balance->lateness);
    double at_work = balance->mean_useful * (double)balance->times.ranks.count / balance->wall;
    struct finding *finding = add_finding(
        inquiry,
        "The ranks work one after another, %s of %s at a time: rank %.0f waits %s in %s%s.",
        in_fixed(at_work, 1).text, in_count((double)balance->times.ranks.count).text, wait->rank,
        in_seconds(wait->seconds).text, place_in_words(inquiry, wait),
        chain_in_words(inquiry, wait));
    finding->place = place_of_wait(wait);
    finding->seconds = shared_lateness(balance);
    finding->advice = "Send earlier, or pass the work on in smaller pieces so that ranks overlap.";
}
