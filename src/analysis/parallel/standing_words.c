#include "analysis/parallel/standing_words.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define NOTABLE_SECONDS 0.1

enum {
    GROUPS_NAMED = 3,
    LONGEST_LIST = 40, // characters
};

char *ranks_in_words(const uint32_t *ranks, size_t count) {
    if (count == 1)
        return format_text("rank %u", *ranks);
    AUTO(number_list_free) struct number_list list = {0};
    for (size_t i = 0; i < count; i++)
        number_list_add(&list, ranks[i]);
    AUTO_FREE char *text = number_list_text(&list);
    bool cut = strlen(text) > LONGEST_LIST;
    if (cut)
        *strchrnul(text + LONGEST_LIST / 2, ',') = '\0';
    return format_text("%s ranks (%s%s)", in_count((double)count).text, text, cut ? ",..." : "");
}

// Returns whether they are several.
static bool add_subject(struct buffer *text, const struct standings *standings,
                        const struct standing *group, bool alone) {
    size_t count = standings->is_job ? group->ranks.count : group->threads;
    const char *noun = standings->is_job ? "rank" : "thread";
    if (count > 1)
        buffer_printf(text, "%s %ss", in_count((double)count).text, noun);
    else if (!standings->is_job && alone)
        buffer_add_text(text, "the program");
    else if (standings->is_job && group->first_thread && group->threads == 1)
        buffer_printf(text, "thread %u of rank %u", group->first_thread, group->ranks.items[0]);
    else
        buffer_printf(text, "%s %u", noun,
                      standings->is_job ? group->ranks.items[0] : group->first_thread);
    return count > 1;
}

static void add_clause(struct buffer *text, const struct standings *standings,
                       const struct standing *group, bool alone) {
    bool several = add_subject(text, standings, group, alone), now = standings->is_running;
    const char *is = now ? (several ? "are" : "is") : (several ? "were" : "was");
    const char *has = now ? (several ? "have" : "has") : "had";
    const char *place = group->place.name;
    if (!place && group->frames.count)
        place = group->frames.items[group->frames.count - 1].name;
    bool calls = group->call && !group->timed;
    if (group->whereabouts == FOUND_STOPPED)
        buffer_printf(text, " %s stopped", is);
    else if (group->is_old)
        buffer_printf(text, " %s not running, at a place that was not seen", is);
    else if (calls && group->seconds >= NOTABLE_SECONDS)
        buffer_printf(text, " %s waited %s", has, in_seconds(group->seconds).text);
    else
        buffer_printf(text, " %s", is);
    if (group->is_old || !place)
        return;
    buffer_printf(text, " in %s", group->call ? group->call : place);
    if (group->call && group->place.name)
        buffer_printf(text, ", called by %s", place);
    if (group->place.file && group->place.line)
        buffer_printf(text, " (%s:%u)", text_base_name(group->place.file), group->place.line);
}

// A shell that awaits the program, or a thread of which nothing is known, is no news.
static bool is_telling(const struct standing *group) {
    return !group->helps && group->frames.count && !(group->is_old && group->first_thread) &&
           (group->part != PART_CHILD || group->place.name);
}

static bool same_text(const char *a, const char *b) {
    return a && b ? !strcmp(a, b) : a == b;
}

static bool read_alike(const struct standing *a, const struct standing *b) {
    return a->place.name && same_text(a->place.name, b->place.name) &&
           same_text(a->call, b->call) && (!a->call || a->place.line == b->place.line) &&
           a->is_old == b->is_old &&
           (a->whereabouts == FOUND_STOPPED) == (b->whereabouts == FOUND_STOPPED);
}

// Groups whose stacks differ only in what the sentence leaves out.
struct clause {
    struct standing group; // borrowed; of its ranks only the first and the count hold
    struct id_map ranks;
};

static void add_to_clause(struct clause *clause, const struct standing *group) {
    struct standing *sum = &clause->group;
    sum->threads += group->threads;
    sum->seconds = fmin(sum->seconds, group->seconds);
    if (sum->place.line != group->place.line)
        sum->place.line = 0;
    for (size_t i = 0; i < group->ranks.count; i++) {
        uint32_t count = (uint32_t)sum->ranks.count;
        sum->ranks.count += id_map_intern(&clause->ranks, group->ranks.items[i], count) == count;
    }
}

char *standings_in_words(const struct standings *standings) {
    AUTO_FREE struct clause *clauses = allocate(standings->groups.count, sizeof *clauses);
    size_t telling = 0, named = 1, largest = 0;
    for (size_t i = 0; i < standings->groups.count; i++) {
        const struct standing *group = &standings->groups.items[i];
        if (!is_telling(group))
            continue;
        size_t at = 0;
        while (at < telling && !read_alike(&clauses[at].group, group))
            at++;
        if (at == telling) {
            clauses[telling++].group = *group;
            clauses[at].group.ranks.count = clauses[at].group.threads = 0;
        }
        add_to_clause(&clauses[at], group);
    }
    if (!telling)
        return NULL;
    for (size_t i = 0; i < telling; i++) {
        const struct standing *group = &clauses[i].group, *most = &clauses[largest].group;
        if (standings->is_job ? group->ranks.count > most->ranks.count
                              : group->threads > most->threads)
            largest = i;
        id_map_free(&clauses[i].ranks);
    }
    struct buffer text = {0};
    add_clause(&text, standings, &clauses[largest].group, telling == 1);
    for (size_t i = 0; i < telling && named < GROUPS_NAMED; i++) {
        if (i == largest)
            continue;
        buffer_add_text(&text, "; ");
        add_clause(&text, standings, &clauses[i].group, false);
        named++;
    }
    if (named < telling)
        buffer_printf(&text, "; others %s at %zu more place%s",
                      standings->is_running ? "are" : "were", telling - named,
                      plural((double)(telling - named)));
    if (standings->ended.count) {
        AUTO_FREE char *ranks = ranks_in_words(standings->ended.items, standings->ended.count);
        buffer_printf(&text, "; %s had exited", ranks);
    }
    return text.data;
}
