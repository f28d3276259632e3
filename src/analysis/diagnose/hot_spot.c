// The function that costs most by itself. It is a place to look only if it stands out.
#include "analysis/diagnose/diagnosis.h"

#define NOTABLE_SHARE 0.15
#define MANY_FUNCTIONS 5 // to make half of the total

void find_hot_spot(struct inquiry *inquiry) {
    const struct listing *hottest = inquiry->hottest;
    if (!hottest->rows.count || found_imbalance(inquiry))
        return;
    const struct row *row = hottest->rows.items, *end = row + hottest->rows.count;
    while (row < end && (row->label.kind == ROW_OTHER || row->label.kind == ROW_MPI))
        row++;
    if (row == end || !(row->self > 0) || !(hottest->total > 0))
        return;
    size_t half = 0;
    while (half < hottest->rows.count && hottest->rows.items[half++].running < hottest->total / 2)
        ;
    double share = row->self / hottest->total;
    const char *part = hottest->selection ? "selected " : "";
    if (share >= NOTABLE_SHARE || half < MANY_FUNCTIONS)
        add_finding(inquiry, "%s takes %s of the %s%s by itself.",
                    listing_short_name(inquiry->texts, row->label.name), in_percent(share).text,
                    part, hottest->metric_words)
            ->place = share >= NOTABLE_SHARE ? row->label : (struct label){0};
    else
        add_finding(inquiry,
                    "There is no single hot spot: it takes %zu functions to make half the %s%s.",
                    half, part, hottest->metric_words);
}
