#include "analysis/compare/diff_words.h"

#include "analysis/compare/waits.h"
#include "analysis/diagnose/findings.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define ADD(diff, list, ...) VECTOR_PUSH((diff)->list, listing_text(&(diff)->listing, __VA_ARGS__))

enum trait {
    COMMAND,
    RANKS,
    THREADS,
    HOST,
    TRAITS
};

// "" when unknown.
static const char *trait_of(struct diff *diff, const struct profile *profile, enum trait trait) {
    if (trait == COMMAND)
        return profile_fact(profile, FACT_COMMAND) ?: "";
    if (trait == HOST)
        return text_of(profile, profile->ranks.items[0].host);
    size_t count =
        trait == RANKS ? profile->ranks.count : profile->threads.count / profile->ranks.count;
    return count ? listing_text(&diff->listing, "%zu", count) : "";
}

static void warn_of_differences(struct diff *diff, const struct run *runs, size_t count) {
    static const char *const names[] = {"command", "number of ranks", "number of threads", "host"};
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        const char *first = trait_of(diff, runs[0].profile, trait);
        for (size_t i = 1; i < count; i++) {
            const char *other = trait_of(diff, runs[i].profile, trait);
            if (!*first || !*other || !strcmp(first, other))
                continue;
            ADD(diff, listing.warnings, "The %s differs: %.200s in %s, and %.200s in %s.",
                names[trait], first, runs[0].name, other, runs[i].name);
            break;
        }
    }
}

static void word_whole(struct diff *diff, size_t old_count, size_t new_count) {
    const struct change *whole = &diff->whole;
    enum unit unit = diff->listing.unit;
    ADD(diff, sentences, "The %s went from %s to %s: %s%s (%s%s), which is %s.",
        diff->listing.metric_words, quantity(whole->old, unit).text,
        quantity(whole->new, unit).text, whole->delta > 0 ? "+" : "",
        quantity(whole->delta, unit).text, whole->delta > 0 ? "+" : "",
        in_percent(whole->delta / whole->old).text,
        !whole->significant ? "within the noise"
        : whole->delta > 0  ? "a significant rise"
                            : "a significant fall");
    if (old_count + new_count > 2)
        ADD(diff, sentences, "The noise is %s, from %zu old and %zu new run%s.",
            quantity(whole->noise, unit).text, old_count, new_count, plural((double)new_count));
    else if (whole->noise > 0)
        ADD(diff, sentences,
            "With one run on each side the noise is partly assumed; three on each would measure "
            "it.");
}

static void word_largest(struct diff *diff) {
    for (size_t i = 0; i < diff->listing.rows.count; i++) {
        const struct change *change = &diff->changes.items[diff->listing.rows.items[i].position];
        if (!change->significant)
            continue;
        const char *why = isnan(change->from_calls) || change->old == 0 || change->new == 0 ? ""
                          : fabs(change->from_calls) > fabs(change->from_speed)
                              ? ", mostly from the number of calls"
                              : ", mostly from the cost of each call";
        ADD(diff, sentences, "The largest real change is in %s (%s%s)%s.",
            listing_short_name(&diff->listing, change->label.name), change->delta > 0 ? "+" : "",
            quantity(change->delta, diff->listing.unit).text, why);
        return;
    }
}

// Says nothing where only the computing has changed, which the rows tell.
static void word_budget(struct diff *diff) {
    AUTO(buffer_free) struct buffer text = {0};
    bool waits = false, waits_longer = false, told[PART_COUNT] = {0};
    for (;;) {
        const struct part_change *next = NULL;
        for (size_t i = 0; i < diff->parts.count; i++) {
            const struct part_change *change = &diff->parts.items[i];
            if (change->significant && !told[i] &&
                (!next || fabs(change->delta) > fabs(next->delta)))
                next = change;
        }
        if (!next)
            break;
        told[next->part] = true;
        waits |= next->part != PART_COMPUTE;
        waits_longer |= PART_BIT(next->part) & OWN_WAITS && next->delta > 0;
        buffer_printf(&text, "%s%s %s%s", text.size ? ", " : "", budget_part_words(next->part),
                      next->delta > 0 ? "+" : "", in_seconds(next->delta).text);
        if (next->name)
            buffer_printf(&text, " in %s", listing_short_name(&diff->listing, next->name));
    }
    if (waits && diff->listing.meaning != MEANING_CPU_TIME)
        ADD(diff, sentences, "The budget changed in: %s.", text.data);
    else if (waits)
        ADD(diff, sentences, "The wall time went from %s to %s: %s.%s",
            in_seconds(diff->wall.old).text, in_seconds(diff->wall.new).text, text.data,
            waits_longer ? " CPU time misses most waiting; --metric wall compares that too." : "");
}

void word_diff(struct diff *diff, const struct run *runs, size_t old_count, size_t count,
               bool tree) {
    bool wall_first = diff->listing.meaning == MEANING_CPU_TIME && diff->wall.significant &&
                      fabs(diff->wall.delta) > 2 * fabs(diff->whole.delta);
    if (wall_first)
        word_budget(diff);
    word_whole(diff, old_count, count - old_count);
    if (!wall_first)
        word_budget(diff);
    if (!tree)
        word_largest(diff);
    warn_of_differences(diff, runs, count);
    double shared = 0;
    for (size_t i = 0; i < diff->changes.count; i++)
        shared += diff->changes.items[i].label.kind == ROW_OTHER
                      ? 0
                      : fmin(diff->changes.items[i].old, diff->changes.items[i].new);
    if (shared < 0.02 * fmin(diff->whole.old, diff->whole.new))
        ADD(diff, listing.warnings,
            "The profiles have almost nothing in common. Are they of the same program?");
    if (diff->of_totals)
        ADD(diff, listing.warnings,
            "A file has no self values, so the rows are totals: they overlap, and one change may "
            "show under several names.");
}
