#include "rundir/tables/timer_notes.h"

#include "base/cursor.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_NAMES_WARNED = 20,
    MAX_FACTS = 1000
};

static void warn_of_misuse(struct profile *profile, enum arena_misuse_kind kind, const char *name,
                           const char *other) {
    static const char *const nameless[ARENA_MISUSE_KINDS] = {
        [ARENA_MISUSE_BAD_AMOUNT] = "An amount that was not a finite number was ignored.",
        [ARENA_MISUSE_NO_NAME] = "A timer, stage, counter or label was given a null or empty name.",
        [ARENA_MISUSE_BAD_HANDLE] = "A timer handle that nestprof_register never gave was ignored.",
        [ARENA_MISUSE_NO_STAGE] = "nestprof_stage_pop was called with no stage open, and ignored.",
        [ARENA_MISUSE_NO_ROOM] =
            "Some timers, counters or labels found no room, and are left out."};
    if (!*name)
        profile_warn(profile, "%s", nameless[kind] ?: nameless[ARENA_MISUSE_NO_ROOM]);
    else if (kind == ARENA_MISUSE_NOT_OPEN)
        profile_warn(profile, "Timer '%.200s' was ended when it was not open; that end is ignored.",
                     name);
    else if (kind == ARENA_MISUSE_CUT_SHORT && !*other)
        profile_warn(profile,
                     "Timer '%.200s' began inside an MPI call and was still open when that "
                     "returned, so nestprof closed it.",
                     name);
    else if (kind == ARENA_MISUSE_CUT_SHORT)
        profile_warn(profile,
                     "Timer '%.200s' was still open when '%.200s' ended, so nestprof closed it. "
                     "The two are crossed, or its end was skipped.",
                     name, other);
    else if (kind == ARENA_MISUSE_LEFT_OPEN)
        profile_warn(profile, "Timer '%.200s' was still open when its thread or process ended.",
                     name);
    else
        profile_warn(profile, "An amount for '%.200s' was not a finite number, and was ignored.",
                     name);
}

void warn_of_misuses(struct profile *profile, const struct buffer *misuses) {
    struct dictionary warned = {0};
    for (struct cursor in = cursor_over(misuses->data, misuses->size); cursor_left(&in);) {
        enum arena_misuse_kind kind = cursor_u8(&in);
        const char *name = cursor_text(&in), *other = cursor_text(&in);
        size_t known = warned.entries.count;
        bool is_new = *name && dictionary_intern(&warned, name, strlen(name)) == known;
        if (!*name || (is_new && known < MAX_NAMES_WARNED))
            warn_of_misuse(profile, kind, name, other);
        else if (is_new)
            profile_warn(profile, "More timers were misused; only the first %d are named.",
                         MAX_NAMES_WARNED);
    }
    dictionary_free(&warned);
}

static void add_misuse(struct timer_notes *notes, const struct arena_file *file,
                       const struct arena_misuse *misuse) {
    char *name = arena_name_text(file, misuse->name), *other = arena_name_text(file, misuse->other);
    size_t start = notes->misuses.size, known = notes->seen.entries.count;
    buffer_printf(&notes->misuses, "%c%s%c%s%c", (char)misuse->kind, name, 0, other, 0);
    if (dictionary_intern(&notes->seen, notes->misuses.data + start, notes->misuses.size - start) <
        known)
        buffer_truncate(&notes->misuses, start);
    free(name);
    free(other);
}

struct buffer timer_notes_finish(struct timer_notes *notes) {
    dictionary_free(&notes->seen);
    return notes->misuses;
}

static bool set_label(struct profile *profile, const char *key, const char *value, size_t most) {
    bool has_room = profile->facts.count < most || profile_fact(profile, key);
    if (has_room)
        profile_set_fact(profile, key, value);
    return has_room;
}

void copy_labels(struct profile *profile, const struct profile *part) {
    for (size_t i = 0; i < part->facts.count; i++) {
        const char *key = text_of(part, part->facts.items[i].key);
        if (text_starts_with(key, LABEL_PREFIX) &&
            !set_label(profile, key, text_of(part, part->facts.items[i].value), MAX_FACTS))
            profile_warn(profile, "Labels past the first %d are left out.", MAX_FACTS);
    }
}

// A part keeps more than the whole can, so that the whole knows when some are left out.
static void add_label(struct profile *profile, const struct arena_file *file,
                      const struct arena_label *label) {
    char *name = arena_name_text(file, label->key), *value = arena_name_text(file, label->value);
    char *key = format_text(LABEL_PREFIX "%s", name);
    set_label(profile, key, value, 2 * (size_t)MAX_FACTS);
    free(key);
    free(value);
    free(name);
}

void timer_notes_add(struct timer_notes *notes, struct profile *profile,
                     const struct arena_header *header, const struct arena_file *file) {
    for (size_t i = 0; i < file->labels.count; i++)
        add_label(profile, file, file->labels.items[i]);
    for (size_t i = 0; i < file->misuses.count; i++)
        if (file->misuses.items[i]->kind != ARENA_MISUSE_NO_ROOM ||
            !(header->flags & ARENA_NO_SPACE))
            add_misuse(notes, file, file->misuses.items[i]);
    // The thread that exits closes its own timers; the others are simply stopped.
    bool ended_well = header->ending == ARENA_EXITED &&
                      !(header->flags & (ARENA_CUT_OFF | ARENA_ABORTED | ARENA_WITHDRAWN));
    for (size_t i = 0; ended_well && i < file->timers.count; i++) {
        const struct arena_timer *timer = file->timers.items[i];
        if (arena_timer_is_open(timer->time) && timer->name && timer->kind != ARENA_TIMER_MPI &&
            !(timer->flags & ARENA_TIMER_INHERITED))
            add_misuse(notes, file,
                       &(struct arena_misuse){.kind = ARENA_MISUSE_LEFT_OPEN, .name = timer->name});
    }
}
