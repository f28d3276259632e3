#include "rundir/tables/timer_notes.h"

#include "base/cursor.h"
#include "base/text.h"

#include <string.h>

enum {
    MAX_NAMES_NOTED = 20,
    MAX_FACTS = 1000
};

_Static_assert((int)MISUSE_NO_ROOM == ARENA_MISUSE_KINDS - 1, "notes number misuses as arenas do");

void note_misuses(struct profile *profile, const struct buffer *misuses) {
    AUTO(dictionary_free) struct dictionary noted = {0};
    for (struct cursor in = cursor_over(misuses->data, misuses->size); cursor_left(&in);) {
        enum arena_misuse_kind kind = cursor_u8(&in);
        const char *name = cursor_text(&in), *other = cursor_text(&in);
        size_t known = noted.entries.count;
        bool is_new = *name && dictionary_intern(&noted, name, strlen(name)) == known;
        if (!*name || (is_new && known < MAX_NAMES_NOTED)) {
            struct note note = {NOTE_TIMER_MISUSE, kind, .subject = profile_text(profile, name)};
            note.other = profile_text(profile, other);
            profile_note(profile, note);
        } else if (is_new) {
            profile_warn(profile, "More timers were misused; only the first %d are named.",
                         MAX_NAMES_NOTED);
        }
    }
}

static void add_misuse(struct timer_notes *notes, const struct arena_file *file,
                       const struct arena_misuse *misuse) {
    AUTO_FREE char *name = arena_name_text(file, misuse->name),
                   *other = arena_name_text(file, misuse->other);
    size_t start = notes->misuses.size, known = notes->seen.entries.count;
    buffer_printf(&notes->misuses, "%c%s%c%s%c", (char)misuse->kind, name, 0, other, 0);
    if (dictionary_intern(&notes->seen, notes->misuses.data + start, notes->misuses.size - start) <
        known)
        buffer_truncate(&notes->misuses, start);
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
    AUTO_FREE char *name = arena_name_text(file, label->key),
                   *value = arena_name_text(file, label->value);
    AUTO_FREE char *key = format_text(LABEL_PREFIX "%s", name);
    set_label(profile, key, value, 2 * (size_t)MAX_FACTS);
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
