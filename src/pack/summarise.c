#include "pack/summarise.h"

#include "analysis/engine/query.h"

enum {
    FEWEST_RANKS = 200 // summaries are as large as the cells of about a hundred
};

static VECTOR(view_passes *) views;

void summarise_register(view_passes *passes) {
    VECTOR_PUSH(views, passes);
}

void summarise(const struct profile *profile) {
    struct summaries *summaries = profile->summaries;
    summaries_clear(summaries);
    if (profile->ranks.count < FEWEST_RANKS)
        return;
    summaries->team_has_samples = team_any(profile->team, !lacks_own_samples(profile));
    summaries->making = true;
    for (size_t i = 0; i < views.count; i++)
        views.items[i](profile);
    summaries->making = false;
}
