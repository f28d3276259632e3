#include "runtime/timers/notes.h"

#include "runtime/core/arena.h"
#include "runtime/timers/names.h"
#include "runtime/timers/setup.h"

enum {
    MAX_MISUSES = 1000,
    MAX_LABEL_CHANGES = 100000, // so that a label set on every step cannot fill the arena
};

void note_misuse(enum arena_misuse_kind kind, uint32_t name_id, uint32_t other_id) {
    static uint32_t nameless_generation[ARENA_MISUSE_KINDS], count;
    struct timer_name *name = timer_name_of(name_id);
    uint32_t *noted = name ? &name->misuse_generation : &nameless_generation[kind];
    if (*noted == arena_generation || (name && count >= MAX_MISUSES))
        return;
    struct timer_setup setup = timer_setup_begin();
    arena_ref name_ref = timer_name_record(name),
              other = timer_name_record(timer_name_of(other_id));
    struct arena_misuse *misuse = arena_reserve(ARENA_MISUSE, sizeof *misuse);
    if (misuse) {
        *misuse = (struct arena_misuse){misuse->record, kind, name_ref, other};
        arena_publish(&misuse->record);
    }
    *noted = arena_generation;
    count++;
    timer_setup_end(setup);
}

void note_label(uint32_t key_id, uint32_t value_id) {
    static uint32_t changes;
    struct timer_name *key = timer_name_of(key_id);
    bool known = key && key->label_generation == arena_generation;
    if (known && key->label_value == value_id)
        return;
    if (!key || value_id == NAME_OVERFLOW || changes >= MAX_LABEL_CHANGES) {
        note_misuse(ARENA_MISUSE_NO_ROOM, 0, 0);
        return;
    }
    struct timer_setup setup = timer_setup_begin();
    arena_ref key_ref = timer_name_record(key), value = timer_name_record(timer_name_of(value_id));
    struct arena_label *label = key_ref ? arena_reserve(ARENA_LABEL, sizeof *label) : NULL;
    if (label) {
        label->key = key_ref;
        label->value = value;
        arena_publish(&label->record);
    }
    key->label_generation = arena_generation;
    key->label_value = value_id;
    changes++;
    timer_setup_end(setup);
}
