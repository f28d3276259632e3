// The program goes on with the same work, of which one part takes longer than it did.
#include "analysis/diagnose/diagnosis.h"
#include "analysis/timeline/changes.h"

#define NOTABLE_SHARE 0.04 // of the wall time
#define NOTABLE_SECONDS 0.1

static const struct run_change *costliest(const struct changes *changes) {
    const struct run_change *worst = NULL;
    for (size_t i = 0; i < changes->list.count; i++) {
        const struct run_change *change = &changes->list.items[i];
        if (change->seconds > (worst ? worst->seconds : 0))
            worst = change;
    }
    return worst;
}

void find_slowdown(struct inquiry *inquiry) {
    AUTO(course_close) struct course course;
    struct error error;
    if (!course_open(&course, inquiry->profile, inquiry->selection, &error))
        return;
    AUTO(changes_free) struct changes changes = changes_of(&course);
    const struct run_change *change = costliest(&changes);
    if (!change || change->seconds < fmax(NOTABLE_SHARE * course_length(&course), NOTABLE_SECONDS))
        return;
    // Shares cannot tell this from a rest that got cheaper, so the sentence says what it assumes.
    struct finding *finding =
        add_finding(inquiry, "%s If the rest costs what it did, %s takes %s times as long%s.",
                    change->text, isnan(change->rank) ? "a step" : "its work in a step",
                    in_fixed(change->factor, change->factor < 10 ? 2 : 0).text,
                    change->kind == SHIFT_DRIFT ? " in the end" : "");
    finding->rank = change->rank;
    finding->seconds = change->seconds;
    finding->advice = "Look for a rank or a network that became slower: `nestprof timeline`.";
    if (!change->place)
        return;
    finding->place = (struct label){.name = listing_copy(inquiry->texts, change->place->name),
                                    .function = NO_ID};
    finding->advice = "Look for what grows or changes then: a list, a mesh, a count of iterations.";
}
