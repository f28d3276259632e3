#include "analysis/timeline/change_words.h"

#include <math.h>

#define NEAR_END 0.1 // of the run; what comes after is shutdown

static const char *time_in_words(struct course *course, const struct run_change *change) {
    struct listing *texts = &course->texts;
    bool lasts = change->until >= course->end - NEAR_END * course_length(course);
    if (lasts && change->kind == SHIFT_DRIFT && change->time <= NEAR_END * course_length(course))
        return "Over the run";
    if (lasts)
        return listing_text(texts, "From %s on", in_moment(change->time).text);
    return listing_text(texts, "From %s to %s", in_moment(change->time).text,
                        in_moment(change->until).text);
}

const char *change_in_words(struct course *course, const struct run_change *change) {
    struct listing *texts = &course->texts;
    const char *when = time_in_words(course, change);
    const char *name = change->place ? listing_short_name(texts, change->place->name) : "MPI";
    const char *whole = !isnan(change->rank) ? listing_text(texts, "rank %.0f's work", change->rank)
                        : change->place      ? "the work"
                                             : "the time";
    double before = 100 * change->before, after = 100 * change->after;
    if (change->kind == SHIFT_DRIFT)
        return listing_text(texts, "%s, %s %s slowly from %.0f%% to %.0f%% of %s.", when, name,
                            after > before ? "grows" : "shrinks", before, after, whole);
    return listing_text(texts, "%s, %s%s takes %.0f%% of %s instead of %.0f%%.", when,
                        change->kind == SHIFT_PHASE ? "in a new phase, " : "", name, after, whole,
                        before);
}
